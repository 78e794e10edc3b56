# One small picture of the 10 fps stream, from the recognizer to the memory and the viewer.

std_msgs/Header header
# bgr8 or mono8, at most 76800 pixels.
sensor_msgs/Image image
# The camera's size.
uint32 source_width
uint32 source_height
# The clip or the camera topic that the frame came from.
string source
# Whether the frame does not continue the one before it.
bool restart
# The attended actor in this picture's pixels; all zero if there is none.
sensor_msgs/RegionOfInterest attention
# The label taught or recognised at this frame, if any.
string action
# Whether `action` was taught.
bool taught
# False while set_learning has switched learning off: the memory then keeps nothing.
bool learning
# Every track, the main actor first.
FrameActor[] actors
