# One candidate for a window, with the fields of vision_msgs/ObjectHypothesis.
string class_id
float64 score
