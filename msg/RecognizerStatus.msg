# What the recognizer knows and how it is doing.

KnownLabel[] labels
LayerSize[] layers
bool learning
# The label that the latest frame was given, even if nobody was attended; empty if none.
string teaching
string input_topic
# Messages received and frames processed, a second.
float64 input_rate
float64 frame_rate
# Seconds from receiving a frame to publishing its label: the median and the worst of the last second.
float64 latency
float64 worst_latency
# All of them.
float32[] latencies
# What is wrong, as in the diagnostics; empty if nothing is.
string problem
# The parameters of the same names.
bool freeze
bool store_pictures
# The model's folder on the recognizer's machine.
string model
# Rises whenever the lessons or the questions change.
uint64 revision
# Whether the networks are being derived anew. Recognition goes on meanwhile.
bool rebuilding
# What came of the latest lesson, however it was given.
string last_lesson
