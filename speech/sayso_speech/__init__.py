"""Sound to text: microphones, voice detection, endpointing and speech providers."""

import os

# ONNX Runtime reports to Microsoft under a lasting device id, unless it is told otherwise before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
