"""URDF export of the hand, the part and the socket, from the same specs as the MuJoCo model."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from sim_trainer.assemblies.interface import Assembly
from sim_trainer.physics import hand

ARM_JOINTS = ("x", "y", "z", "roll", "pitch", "yaw")
"""Three prismatic and three revolute joints, which carry the hand in place of an arm."""
_SDF_RESOLUTION = 256


def write_hand_urdf(path: Path) -> None:
    elements, parent = [_format_link("base")], "base"
    for index, name in enumerate(ARM_JOINTS):
        axis = " ".join("1" if component == index % 3 else "0" for component in range(3))
        joint_type = "prismatic" if index < 3 else "revolute"
        elements += [_format_link(name), _format_joint(name, joint_type, parent, "", axis, (-3, 3))]
        parent = name
    down_rpy = _format_numbers(Rotation.from_matrix(hand.HAND_DOWN_ROTATION).as_euler("xyz"))
    elements.append(_format_link("hand"))
    elements.append(_format_joint("hand", "fixed", parent, f'rpy="{down_rpy}"', "0 0 1", (0, 0)))
    proximal, distal, shear = hand.create_joint_specs(1)
    for finger in hand.FINGERS:
        parent = "hand"
        pivot_origin = f'xyz="{_format_numbers(finger.pivot)}" rpy="0 0 {finger.heading}"'
        for joint, joint_type, origin, axis in (
            (proximal, "revolute", pivot_origin, "0 1 0"),
            (distal, "revolute", f'xyz="0 0 {hand.PROXIMAL_LENGTH}"', "0 1 0"),
            (shear, "prismatic", "", "0 0 1"),
        ):
            name = f"{finger.name}_{joint.name}"
            # A URDF link has one joint, so the distal link is split into two of half the mass.
            mass = hand.LINK_MASS * (1 if joint is proximal else 0.5)
            inertial = _format_inertial(mass, (0, 0, hand.LINK_COM_Z), hand.LINK_INERTIA)
            collision = _format_fingertip_collision() if joint is shear else ""
            elements.append(_format_link(name, inertial + collision))
            elements.append(_format_joint(name, joint_type, parent, origin, axis, joint.limits))
            parent = name
    _write_urdf(path, elements)


def write_assembly_urdfs(assembly: Assembly, part_path: Path, socket_path: Path) -> None:
    """Write both URDF files, each with an OBJ file of the same stem beside it."""
    part_inertial = _format_inertial(*assembly.part_mass_properties)
    _write_mesh_body(part_path, assembly.build_part_mesh(), part_inertial)
    _write_mesh_body(socket_path, assembly.build_socket_mesh(), _format_inertial())


def _write_mesh_body(path: Path, triangles: np.ndarray, inertial: str) -> None:
    mesh_path = path.with_suffix(".obj")
    mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles))
    mesh.export(mesh_path, include_normals=False)
    # Without a signed distance field, Isaac Gym uses the convex hull, which fills the hole.
    collision = (
        f'<collision><geometry><mesh filename="{mesh_path.name}"/></geometry>'
        f'<sdf resolution="{_SDF_RESOLUTION}"/></collision>'
    )
    _write_urdf(path, [_format_link("body", inertial + collision)])


def _format_fingertip_collision() -> str:
    length, radius = hand.DISTAL_LENGTH - hand.COLLISION_START_Z, hand.TIP_RADIUS
    geometry_by_z = {
        hand.COLLISION_START_Z + length / 2: f'<cylinder radius="{radius}" length="{length}"/>',
        hand.DISTAL_LENGTH: f'<sphere radius="{radius}"/>',
    }
    return "".join(
        f'<collision><origin xyz="0 0 {z}"/><geometry>{geometry}</geometry></collision>'
        for z, geometry in geometry_by_z.items()
    )


def _format_inertial(
    mass: float = 1.0,
    centre_of_mass: Iterable[float] = (0, 0, 0),
    inertia: Iterable[float] = (0.01,) * 3,
) -> str:
    xx, yy, zz = inertia
    return (
        f'<inertial><origin xyz="{_format_numbers(centre_of_mass)}"/><mass value="{mass}"/>'
        f'<inertia ixx="{xx}" iyy="{yy}" izz="{zz}" ixy="0" ixz="0" iyz="0"/></inertial>'
    )


def _format_link(name: str, contents: str = "") -> str:
    return f'<link name="{name}">{contents or _format_inertial()}</link>'


def _format_joint(
    name: str, joint_type: str, parent: str, origin: str, axis: str, limits: tuple[float, float]
) -> str:
    """Return a joint whose child is the link of the same `name`."""
    return (
        f'<joint name="{name}" type="{joint_type}"><parent link="{parent}"/><child link="{name}"/>'
        f'<origin {origin}/><axis xyz="{axis}"/>'
        f'<limit lower="{limits[0]}" upper="{limits[1]}" effort="10000" velocity="50"/></joint>'
    )


def _format_numbers(numbers: Iterable[float]) -> str:
    return " ".join(map(str, numbers))


def _write_urdf(path: Path, elements: list[str]) -> None:
    path.write_text("\n".join([f'<robot name="{path.stem}">', *elements, "</robot>\n"]))
