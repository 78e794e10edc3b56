# Every parameter with its default. Uncomment only what you change: a model keeps its own settings.
# scripts/parameter_reference.py writes this file.

/**/recognizer:
  ros__parameters: {
    # model: "",  # The model folder; empty means $ROS_HOME/gwr_ros/<namespace>
    # autostart: true,  # Configure and activate at start, without a lifecycle manager
    # label_timeout: 3.0,  # Seconds of image time for which a message on `label` teaches, unless it is repeated.
    # learning: true,  # Whether anything is learnt or remembered; `set_learning` sets it too, and it outlasts a restart
    # max_age: 0.5,  # Input that has waited this many seconds is dropped, to keep results fresh
    # reliability: "auto",  # Of the input subscription; auto follows the publishers
    # transport: "auto",  # Which of `image_raw` and its `/compressed` to read; auto takes raw while raw images arrive
    # person_class: "person,0",  # The classes on `detections` that are people, with commas between
    # freeze: false,  # The model stays as it is, while recognition and the memory go on
    # max_lesson_seconds: 1800.0,  # Budget for all lessons that people gave, in seconds
    # stride: 1,  # Frames from one result to the next
    # novelty_threshold: 0.5,  # Novelty above which an action is unknown
    # watching: false,  # Teach itself from unlabelled actions: name some, take the others as everyday
    # max_watched_seconds: 600.0,  # Budget for unlabelled actions, which questions and watching need; 0 keeps none
    # store_pictures: true,  # Keep small pictures of people: in lessons, questions and key frames
    # picture_days: 0.0,  # Drop pictures that are older than this many days; 0 keeps them
    # preset: "default",  # The hierarchy: the one made for robots, or as published
    # g1_neurons: 128,  # Neuron budget of G1; the default preset has 128 at most
    # g2_neurons: 3000,  # Neuron budget of G2; the default preset grows 1500 at most
    # sts_neurons: 1000,  # Neuron budget of STS; the default preset grows 1500 at most
  }

/**/episodic_memory:
  ros__parameters: {
    # model: "",  # The model folder; empty means $ROS_HOME/gwr_ros/<namespace>
    # autostart: true,  # Configure and activate at start, without a lifecycle manager
    # store_pictures: true,  # Keep small pictures of people: in lessons, questions and key frames
    # picture_days: 0.0,  # Drop pictures that are older than this many days; 0 keeps them
    # memory_preset: "default",  # Edges and colours with episodes by place and visit, or the paper's blurred picture and its network's clusters
    # max_moments: 20000,  # Budget of key frames
    # max_actions: 50000,  # Budget of remembered actions
    # max_disk_mb: 512,  # Budget for the memory's folder, in megabytes
  }

/**/feature_recognizer:
  ros__parameters: {
    # model: "",  # The model folder; empty means $ROS_HOME/gwr_ros/<namespace>
    # autostart: true,  # Configure and activate at start, without a lifecycle manager
    # label_timeout: 3.0,  # Seconds of image time for which a message on `label` teaches, unless it is repeated.
    # learning: true,  # Whether anything is learnt or remembered; `set_learning` sets it too, and it outlasts a restart
    # max_age: 0.5,  # Input that has waited this many seconds is dropped, to keep results fresh
    # reliability: "auto",  # Of the input subscription; auto follows the publishers
    # freeze: false,  # The model stays as it is, while recognition and the memory go on
    # max_lesson_seconds: 1800.0,  # Budget for all lessons that people gave, in seconds
    # stride: 1,  # Frames from one result to the next
    # novelty_threshold: 0.5,  # Novelty above which an action is unknown
    # depth: 9,  # K, the context descriptors of the sequence layer
    # beta: 0.6,  # Share of a context descriptor that it keeps at each step
    # dictionary_neurons: 2000,  # Neuron budget of the dictionary layer
    # sequence_neurons: 3000,  # Neuron budget of the sequence layer
  }

/**/player:
  ros__parameters: {
    # source: "",  # A video, image folder, camera index, bag, dataset folder or clip list
    # label: "",  # The action shown throughout, in place of the source's own labels
    # boxes: "",  # A file of person boxes, or a folder of them, to publish on `detections`
    # topic: "",  # The camera to read from a bag that has several
    # fps: 10.0,  # The rate of an image folder
    # rate: 1.0,  # Times real speed; 0 is as fast as the recognizer takes it
    # loop: false,  # Start again at the end
    # clock: false,  # Publish the images' time on /clock
    # wait: true,  # Wait for a subscriber before the first image
    # compressed: false,  # Publish JPEG on `image_raw/compressed` instead of `image_raw`
  }

/**/viewer:
  ros__parameters: {
    # host: "127.0.0.1",  # The address to listen on; any but loopback, such as 0.0.0.0, needs the token
    # port: 8750,  # 0 takes a free port, and so does the default if it is taken
    # host_names: "",  # More names of the page, such as a proxy's, with commas between; needs the token
    # token: "",  # At least 16 characters; empty makes a new one at each start where one is needed
    # synthetic: false,  # Say on the page that the actor is synthetic
  }
