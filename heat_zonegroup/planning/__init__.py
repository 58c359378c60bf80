"""Every decision about a group, as pure functions that know no Heat."""
