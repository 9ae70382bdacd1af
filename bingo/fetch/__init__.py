"""From a request to its reply, through the gates and at each host's pace."""
