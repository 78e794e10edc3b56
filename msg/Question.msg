# A group of like, recurring actions that nobody has named.

string id
# How often it was seen.
uint32 count
# Most typical first.
Example[] examples
