"""The robot-side runtime: devices, perception, policy inference, safety and the control loop."""

import os

# Disables ONNX Runtime's telemetry, which sends Microsoft a persistent ID of this computer. The
# variable must be set before onnxruntime is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
