"""Work that the assistant hands on: to the researcher, and to teammates with their tasks and messages."""
