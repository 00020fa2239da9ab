"""The tools that the desktop lends the agent."""
