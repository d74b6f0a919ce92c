"""The names of a table's TF frames."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Frames:
    table: str
    camera: str  # x ahead, y left, z up
    optical: str  # x right, y down, z ahead; pictures and detections are in this one

    @classmethod
    def of(cls, namespace: str) -> "Frames":
        """All tables share `/tf_static`, so each frame's name begins with its table's namespace."""
        names = ("table", "camera", "camera_optical_frame")
        return cls(*(f"{namespace.rstrip('/')}/{name}".lstrip("/") for name in names))
