string label
# How much of it was taught.
float64 seconds
