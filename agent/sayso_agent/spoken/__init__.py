"""Numbers, lengths of time and dates as people say them. Every word must be understood, or it is an error."""
