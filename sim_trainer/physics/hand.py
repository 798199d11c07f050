"""The dimensions and joint parameters of an OpenHand Model O with AllSight fingertips.

The hand's frame is the EE frame: x across the palm, y toward the thumb, z along the approach. Each
link's frame has z along the link and x toward the grasp, so that flexion is a rotation about +y.
"""

import math
from dataclasses import dataclass

import numpy as np

PALM_Z = -0.130
"""The palm's position on the EE's z axis."""
PROXIMAL_LENGTH = 0.063
DISTAL_LENGTH = 0.052
"""From the distal joint to the centre of the sensor's hemispherical tip."""
TIP_RADIUS = 0.013
GEL_LENGTH = 0.013
"""The length of the sensor's cylindrical section, behind the hemispherical tip."""
GEL_SHEAR_STIFFNESS = 3000.0
"""In N/m, along the finger."""
OPEN_ANGLE = -0.45
"""The proximal joint's rest angle, in radians."""
DISTAL_PULLEY = 0.6
"""The tendon's moment arm at the distal joint, relative to that at the proximal joint."""
TENDON_STIFFNESS = 10.0
"""In N·m per radian of the proximal pulley."""
MAX_TENDON_TORQUE = 3.0
"""In N·m at the proximal joint."""
COLLISION_START_Z = 0.012
"""From the distal joint to the start of the fingertip's collision capsule."""
LINK_MASS = 0.05
LINK_COM_Z = 0.03
"""The position of a link's centre of mass on its z axis."""
LINK_INERTIA = (2e-5, 2e-5, 4e-6)

HAND_DOWN_ROTATION = np.array([[0.0, -1, 0], [-1, 0, 0], [0, 0, -1]])
"""The rotation of base_from_ee with the hand pointing down and the thumb toward the robot."""


@dataclass(frozen=True)
class FingerSpec:
    name: str
    pivot: tuple[float, float, float]
    """The proximal joint's position in the EE frame."""
    heading: float
    """The direction in which the finger closes, as an angle about the EE's z axis."""
    grip_torque: float
    """The tendon's torque while the servo holds a grasp, in N·m at the proximal joint."""


_SWIVEL_ANGLE = 0.7
"""The rotation of the two paired fingers toward each other, in radians."""
_PAIR_X = 0.027 + 0.00725 * math.sin(_SWIVEL_ANGLE)
_PAIR_Y = -0.034 - 0.00725 * math.cos(_SWIVEL_ANGLE)
FINGERS = (
    FingerSpec("right", (_PAIR_X, _PAIR_Y, PALM_Z + 0.026), math.pi / 2 + _SWIVEL_ANGLE, 0.7),
    FingerSpec("left", (-_PAIR_X, _PAIR_Y, PALM_Z + 0.023), math.pi / 2 - _SWIVEL_ANGLE, 0.7),
    FingerSpec("thumb", (0.0, 0.047, PALM_Z + 0.023), -math.pi / 2, 1.0),
)


@dataclass(frozen=True)
class JointSpec:
    """A passive spring-damper joint."""

    name: str
    stiffness: float
    damping: float
    armature: float = 0.0
    limits: tuple[float, float] = (-0.01, 0.01)
    rest_position: float = 0.0
    pulley: float = 0.0
    """The tendon's moment arm, relative to that at the proximal joint."""


def create_joint_specs(stiffness_scale: float) -> tuple[JointSpec, JointSpec, JointSpec]:
    """Return a finger's proximal, distal and shear joints. The scale applies to the first two."""
    return (
        JointSpec("proximal", 0.05 * stiffness_scale, 0.03, 4e-4, (-0.7, 1.4), OPEN_ANGLE, 1),
        JointSpec("distal", 0.4 * stiffness_scale, 0.012, 2e-4, (-0.05, 1.27), 0.0, DISTAL_PULLEY),
        # The gel's shear compliance. Without it, an impact on the rim would meet a rigid arm.
        JointSpec("shear", GEL_SHEAR_STIFFNESS, 8),
    )


def format_finger_xml(finger: FingerSpec, friction: float, stiffness_scale: float) -> str:
    """Return the finger's MJCF bodies."""
    x, y, z = finger.pivot
    *hinges, shear = create_joint_specs(stiffness_scale)
    proximal, distal = (
        f"""<inertial pos="0 0 {LINK_COM_Z}" mass="{LINK_MASS}"
                      diaginertia="{" ".join(map(str, LINK_INERTIA))}"/>
        <joint name="{finger.name}_{joint.name}" axis="0 1 0" armature="{joint.armature}"
               range="{joint.limits[0]} {joint.limits[1]}" stiffness="{joint.stiffness}"
               springref="{joint.rest_position}" damping="{joint.damping}"/>"""
        for joint in hinges
    )
    return f"""
    <body name="{finger.name}_proximal" pos="{x} {y} {z}" euler="0 0 {finger.heading}">
      {proximal}
      <body name="{finger.name}_distal" pos="0 0 {PROXIMAL_LENGTH}">
        {distal}
        <joint type="slide" axis="0 0 1" stiffness="{shear.stiffness}" damping="{shear.damping}"/>
        <geom name="{finger.name}" class="gel" size="{TIP_RADIUS}" friction="{friction} 0.003"
              fromto="0 0 {COLLISION_START_Z} 0 0 {DISTAL_LENGTH}"/>
      </body>
    </body>"""


def format_tendon_xml(finger: FingerSpec) -> str:
    """Return the finger's MJCF tendon and its position servo, which can only pull."""
    return f"""
    <tendon><fixed name="{finger.name}">
      <joint joint="{finger.name}_proximal" coef="1"/>
      <joint joint="{finger.name}_distal" coef="{DISTAL_PULLEY}"/>
    </fixed></tendon>
    <actuator>
      <position tendon="{finger.name}" kp="{TENDON_STIFFNESS}" forcerange="0 {MAX_TENDON_TORQUE}"/>
    </actuator>"""
