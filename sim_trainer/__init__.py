"""The simulated cell, and the training and evaluation of policies in it.

Conventions, unless a name or docstring states otherwise:

- Quantities are in SI units, and vectors are in the robot's base frame, whose z axis points up.
- `a_from_b` is the 4×4 transform that maps coordinates in frame b to frame a. EE is the end
  effector.
- A twist is a linear velocity in m/s followed by an angular velocity in rad/s.
- In an array shape, n is the number of scenes. `indices` selects scenes.
"""
