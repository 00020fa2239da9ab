"""No test reads the skills of whoever runs it."""

import os

os.environ["CLAUDE_CONFIG_DIR"] = "/nonexistent"
