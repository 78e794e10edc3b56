string name
uint32 neurons
