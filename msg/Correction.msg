# What the episodic memory must change because a lesson was renamed or removed.

string label
# Empty: the actions go.
string new_label
# True: every action of the label, recognised ones too. Otherwise those that this lesson taught:
bool whole_label
string source
int64 track
builtin_interfaces/Time start
builtin_interfaces/Time end
builtin_interfaces/Time learnt_at
