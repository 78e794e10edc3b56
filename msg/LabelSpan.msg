# An action between two image stamps, both included.
string label
builtin_interfaces/Time start
builtin_interfaces/Time end
