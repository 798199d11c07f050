"""The MuJoCo model of one hand, part and socket."""

from collections.abc import Sequence

import mujoco
import numpy as np

from sim_trainer.physics import hand
from sim_trainer.physics.scene import SceneSpec

WRIST_ARMATURE = 1e6
"""Makes the hand's inertia so large that contact does not change its commanded velocity."""
HAND_DOF_COUNT = 6


def build_model(scene: SceneSpec, timestep: float) -> mujoco.MjModel:
    pieces = scene.assembly.compute_collision_pieces()
    meshes = [*pieces.part, *pieces.socket]
    return compile_model(scene, timestep, meshes, len(pieces.part), len(pieces.socket))


def compile_model(
    scene: SceneSpec,
    timestep: float,
    meshes: Sequence[np.ndarray],
    part_geom_count: int,
    socket_geom_count: int,
) -> mujoco.MjModel:
    """Compile `scene` with the convex `meshes` as assets.

    The part's geoms use the first meshes, and the socket's the next ones, cyclically.
    """
    assets = "".join(
        f'<mesh name="{index}" vertex="{" ".join(map(str, vertices.ravel().tolist()))}"/>'
        for index, vertices in enumerate(meshes)
    )
    geoms = [
        f'<geom class="{geom_class}" type="mesh" mesh="{index % len(meshes)}"/>'
        for index, geom_class in enumerate(
            ["part"] * part_geom_count + ["socket"] * socket_geom_count
        )
    ]
    part_geoms, socket_geoms = "".join(geoms[:part_geom_count]), "".join(geoms[part_geom_count:])
    return mujoco.MjModel.from_xml_string(
        _format_xml(scene, timestep, assets, part_geoms, socket_geoms)
    )


def _format_xml(
    scene: SceneSpec, timestep: float, assets: str, part_geoms: str, socket_geoms: str
) -> str:
    mass, centre_of_mass, inertia = scene.assembly.part_mass_properties
    fingers = "".join(
        hand.format_finger_xml(finger, scene.finger_friction, scene.finger_stiffness)
        for finger in hand.FINGERS
    )
    fingertip_sensors = "".join(
        f'<contact geom1="{finger.name}" body2="part" data="force pos" reduce="netforce"/>'
        for finger in hand.FINGERS
    )
    return f"""
    <mujoco>
      <compiler angle="radian"/>
      <size memory="4M"/>
      <!-- The tolerance is relative to the inertia, which the wrist's armature dominates. -->
      <option timestep="{timestep}" integrator="implicitfast" cone="elliptic"
              impratio="30" iterations="50" tolerance="1e-13"/>
      <default>
        <!-- Contact stiffens over 0.05 mm. With a step in stiffness, a sliding part bounces. -->
        <geom solref="{2 * timestep} 1" solimp="0.1 0.999 0.00005" margin="0.00001"
              friction="{scene.socket_friction}"/>
        <default class="part"><geom contype="1" conaffinity="6"/></default>
        <default class="socket"><geom contype="2" conaffinity="0"/></default>
        <!-- Low stiffness, with the highest damping that the timestep allows, to limit creep. -->
        <default class="gel">
          <geom type="capsule" contype="4" conaffinity="6" condim="4" priority="1"
                solref="-4000 -{0.8 / timestep}" solimp="0.99 0.99 0.001"/>
        </default>
      </default>
      <asset>{assets}</asset>
      <worldbody>
        <body name="socket" mocap="true" pos="0 0 {scene.socket_depth}">
          <!-- The table is the hole's floor, so its force counts as the socket's. -->
          <geom class="socket" type="plane" size="1 1 1" pos="0 0 -{scene.socket_depth}"/>
          {socket_geoms}
        </body>
        <body name="fixture" mocap="true"/>
        <body name="hand">
          <joint type="free" armature="{WRIST_ARMATURE}"/>
          <inertial pos="0 0 {hand.PALM_Z}" mass="0.7" diaginertia="1e-3 1e-3 1e-3"/>
          {fingers}
        </body>
        <body name="part">
          <freejoint/>
          <inertial pos="{" ".join(map(str, centre_of_mass))}" mass="{mass}"
                    diaginertia="{" ".join(map(str, inertia))}"/>
          {part_geoms}
        </body>
      </worldbody>
      <equality>
        <!-- Fixes the part while the hand closes on it. -->
        <weld body1="fixture" body2="part" active="false"
              solref="0.01 1" solimp="0.99 0.999 0.001"/>
      </equality>
      {"".join(hand.format_tendon_xml(finger) for finger in hand.FINGERS)}
      <!-- MujocoReadout depends on the order of the sensors. -->
      <sensor>
        {fingertip_sensors}
        <contact subtree1="hand" data="force" reduce="netforce"/>
        <contact body1="part" body2="socket" data="force pos" reduce="netforce"/>
      </sensor>
    </mujoco>"""
