# Everyone in view in one window, the main actor first.
std_msgs/Header header
Actor[] actors
