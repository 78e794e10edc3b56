# What the two pathways see of one frame. Both images are empty while nobody is attended.
std_msgs/Header header
# mono8
sensor_msgs/Image pose
# 32FC2: motion to the right and downwards
sensor_msgs/Image flow
