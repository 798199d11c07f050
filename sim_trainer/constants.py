"""Constants shared by the simulator and the server. Importing this module loads no physics."""

import numpy as np

MM = 1e-3
"""One millimetre, in metres."""
NOMINAL_SOCKET_XY = np.array([0.5, 0.0])
"""In the base frame. A simulated socket stands within 20 mm of it in x and in y."""
NOMINAL_RIM_POSITION = np.array([*NOMINAL_SOCKET_XY, 0.015])
"""The centre of the rim of a socket of mean depth at `NOMINAL_SOCKET_XY`."""
