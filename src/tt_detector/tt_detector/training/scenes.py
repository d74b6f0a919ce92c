"""Renders three-frame scenes: a backdrop, things that move but are not balls, and balls."""

import cv2
import numpy as np

from tt_core.frame import Pixels
from tt_core.streak import draw_streak
from tt_core.table import Floats
from tt_detector.training.props import Props

AGES = (0.0, 1.0, 2.0)  # of the three frames, in frame intervals: now, before, earlier


def _colour(rng: np.random.Generator) -> Floats:
    """Something a player might wear, hold or be."""
    kind = rng.random()
    if kind < 0.25:  # skin, or the wood of a racket
        return np.array([0.55, 0.68, 0.9]) * rng.uniform(90, 270) + rng.normal(0, 8, 3)
    if kind < 0.45:
        return rng.uniform(170, 255) + rng.normal(0, 5, 3)
    if kind < 0.6:
        return rng.uniform(5, 70) + rng.normal(0, 5, 3)
    return rng.uniform(0, 255, 3)


def _heading(rng: np.random.Generator) -> Floats:
    angle = rng.normal(0, 0.45) + np.pi * rng.integers(2) if rng.random() < 0.5 else rng.uniform(0, 7)
    return np.array([np.cos(angle), np.sin(angle)])


class SceneRenderer:
    """Draws square scenes `side` pixels wide, in which a typical ball is `ball_px` wide."""

    def __init__(self, props: Props, side: int, ball_px: float, rng: np.random.Generator) -> None:
        self.props, self.side, self.ball_px, self.rng = props, side, ball_px, rng

    def render(self) -> tuple[list[Pixels], Floats]:
        """The frames, newest first, and a (u, v, width, height) for each ball in the newest."""
        rng = self.rng
        backdrop = self._photo() if rng.random() < 0.78 else self._drawing()
        frames = self._sway(backdrop) if rng.random() < 0.22 else [backdrop.copy() for _ in AGES]
        if rng.random() < 0.15:  # a dead ball
            self._ball(frames, rng.uniform(0, self.side, 2), speed=0.0)
        crowded = bool(self.props.people) and rng.random() < 0.55
        if crowded:
            self._person(frames)
        for _ in range(rng.choice([0, 0, 0, 1] if crowded else [0, 0, 1, 1, 2, 3])):
            self._limb(frames)
        if rng.random() < 0.2:
            self._distraction(frames)
        balls = []
        for _ in range(rng.choice([0, 1] if crowded else [0, 1, 1, 1, 1, 2])):
            speed = float(np.exp(rng.uniform(np.log(0.7 if crowded else 0.35), np.log(15))))
            balls.append(self._ball(frames, rng.uniform(0.2, 0.8, 2) * self.side, speed))
        if rng.random() < 0.12:
            self._net(frames)
        if rng.random() < 0.15:  # flickering light
            frames = [cv2.convertScaleAbs(frame, alpha=rng.normal(1, 0.04)) for frame in frames]
        if rng.random() < 0.05:  # a repeated frame among the older two
            frames[2] = frames[1]
        return frames, np.reshape(balls, (-1, 4))

    def _photo(self) -> Pixels:
        """The busier of two patches of a photograph, since that is where players and logos are."""
        rng = self.rng
        picture = self.props.backdrops[rng.integers(len(self.props.backdrops))]
        height, width = picture.shape[:2]
        span = self.side / self.ball_px * rng.uniform(3, 9)
        span = int(min(span, height, width))
        tops = (rng.beta(2, 2.5, 2) * (height - span)).astype(int)
        lefts = (rng.beta(2.5, 2.5, 2) * (width - span)).astype(int)
        patches = [picture[v : v + span, u : u + span] for v, u in zip(tops, lefts, strict=True)]
        patch = max(patches, key=lambda one: float(cv2.meanStdDev(one[::4, ::4])[1].sum()))
        method = cv2.INTER_AREA if span > self.side else cv2.INTER_CUBIC
        patch = cv2.resize(patch, (self.side, self.side), interpolation=method)
        mixing = np.eye(3)[rng.permutation(3)] if rng.random() < 0.3 else np.eye(3)
        lift = rng.uniform(0, 130) if rng.random() < 0.2 else 0.0
        gain = rng.uniform(0.65, 1.2) * (1 - lift / 255)
        return cv2.transform(patch, np.column_stack([mixing * gain, np.full(3, lift)]))

    def _drawing(self) -> Pixels:
        """Flat colours and lines: a plain wall, a table's edge, another simulator."""
        rng = self.rng
        picture = np.empty((self.side, self.side, 3), np.uint8)
        picture[:] = np.clip(rng.uniform(20, 215) + rng.normal(0, rng.choice([6, 40]), 3), 0, 255)
        for _ in range(rng.integers(5)):
            a, b = rng.integers(-self.side // 2, self.side * 3 // 2, (2, 2)).tolist()
            thin = rng.random() < 0.6
            colour = np.full(3, rng.uniform(180, 255)) if thin else _colour(rng)
            width = self.ball_px * (rng.uniform(0.2, 0.7) if thin else rng.uniform(2, 12))
            cv2.line(picture, a, b, colour.tolist(), max(int(width), 1), cv2.LINE_AA)
        return picture

    def _person(self, frames: list[Pixels]) -> None:
        """Part of a real player. Hands, shoes and logos are what is most often taken for a ball."""
        rng = self.rng
        person = self.props.people[rng.integers(len(self.props.people))]
        zoom = self.ball_px / rng.uniform(4.5, 11)
        pose = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 15), zoom)
        pose[:, 2] = self.side / 2 - pose[:, :2] @ (rng.uniform(0.1, 0.9, 2) * person.cutout.shape[1::-1])
        layer, before = (
            cv2.warpAffine(cv2.GaussianBlur(one, (3, 3), 0.35 / zoom), pose, (self.side, self.side))
            for one in (person.cutout, person.before)
        )
        if rng.random() < 0.2:  # two real moments, in which every limb has moved its own way
            before = np.dstack([before, layer[..., 3]])
            layers = [layer, before, self._sway(before, 0.3)[1]]
        else:
            layers = self._sway(layer, 0.25, 5.0, 7)
        mixing = np.eye(3)[rng.permutation(3)] if rng.random() < 0.25 else np.eye(3)
        mixing = mixing * rng.uniform(0.75, 1.4) * rng.normal(1, 0.07, 3)
        for frame, moved in zip(frames, layers, strict=True):
            self._cover(frame, cv2.transform(moved[..., :3].copy(), mixing), moved[..., 3])

    @staticmethod
    def _cover(frame: Pixels, picture: Pixels, mask: Pixels) -> None:
        share = mask.astype(np.float32) / 255
        frame[:] = cv2.blendLinear(picture, frame, share, 1 - share)

    def _sway(
        self, backdrop: Pixels, least: float = 0.08, most: float = 2.5, joints: int = 4
    ) -> list[Pixels]:
        """Move a picture unevenly, by `least` to `most` ball widths a frame, as a body or crowd moves."""
        rng = self.rng
        reach = self.ball_px * np.exp(rng.uniform(np.log(least), np.log(most)))
        knots = rng.normal(0, reach, (2, 1, 1)) + rng.normal(
            0, min(reach, self.ball_px) * rng.random(), (2, joints, joints)
        )
        size = (self.side, self.side)
        flow = np.array([cv2.resize(axis, size, interpolation=cv2.INTER_CUBIC) for axis in knots])
        smear = min(rng.choice([0, 0.3]) * rng.random(), 0.4 * self.ball_px / reach)

        def at(age: float) -> Pixels:
            rows, columns = (np.indices(size) + flow * age).astype(np.float32)
            return cv2.remap(backdrop, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)

        if not smear:
            return [at(age) for age in AGES]
        return [cv2.addWeighted(at(age), 0.5, at(age + smear), 0.5, 0) for age in AGES]

    def _limb(self, frames: list[Pixels]) -> None:
        """An arm, shoe, racket or torso, cut from a photograph or plain, swinging through."""
        rng, side, ball = self.rng, self.side, self.ball_px
        plain = rng.random() < 0.55
        sprite = self._photo()
        if plain:
            tint = np.column_stack([np.eye(3) * rng.uniform(0, 0.35), _colour(rng) * 0.9])
            sprite = cv2.transform(sprite, tint)
        mask = np.zeros((side, side), np.uint8)
        middle = (side // 2, side // 2)
        if rng.random() < 0.5:
            axes = (int(ball * rng.uniform(1.5, 4)), int(ball * rng.uniform(1.1, 3)))
            cv2.ellipse(mask, middle, axes, rng.uniform(0, 180), 0, 360, 255, -1, cv2.LINE_AA)
        else:
            far_end = (side / 2 + _heading(rng) * side).astype(int).tolist()
            thickness = int(ball * rng.uniform(1.2, 3 if rng.random() < 0.7 else 9)) + 1
            cv2.line(mask, middle, far_end, 255, thickness, cv2.LINE_AA)
            if rng.random() < 0.5:  # a hand, a sock or a racket at its end
                radius = int(ball * rng.uniform(0.8, 2.2)) + 1
                cv2.circle(mask, middle, radius, 255, -1, cv2.LINE_AA)
                cv2.circle(sprite, middle, radius, _colour(rng).tolist(), -1, cv2.LINE_AA)
        speed = np.exp(rng.uniform(np.log(0.2), np.log(7)))
        # Stripes and logos travel with what they are on. A fast one on a dim shirt is a ball to any eye.
        for _ in range(rng.choice([0, 0, 1, 3]) if speed < 1.5 else 0):
            a = rng.normal(side / 2, 1.5 * ball, 2)
            start, end = np.array([a, a + rng.normal(0, ball, 2)]).astype(int).tolist()
            cv2.line(sprite, start, end, _colour(rng).tolist(), max(int(ball * rng.uniform(0.2, 0.8)), 1))
        layer = np.dstack([sprite, mask])
        velocity = _heading(rng) * ball * speed
        layer = self._smear(layer, velocity * rng.uniform(0, 0.6))
        start, turn = rng.uniform(-0.3, 0.3, 2) * side, rng.normal(0, 10)
        for frame, age in zip(frames, AGES, strict=True):
            pose = cv2.getRotationMatrix2D(middle, turn * age, 1.0)
            pose[:, 2] += start - velocity * age
            moved = cv2.warpAffine(layer, pose, (side, side), borderMode=cv2.BORDER_REPLICATE)
            self._cover(frame, moved[..., :3].copy(), moved[..., 3])

    @staticmethod
    def _smear(layer: Pixels, travel: Floats) -> Pixels:
        across, down = np.maximum(np.abs(travel), 1).astype(int).tolist()
        return cv2.blur(layer, (across, down))

    def _distraction(self, frames: list[Pixels]) -> None:
        """Ball-sized and moving, but the wrong colour: a shadow, a racket seen edge-on."""
        rng = self.rng
        colours = ([0, 0, 0], [0, 0, 0], [30, 25, 190], [200, 90, 20], [60, 170, 30], [170, 40, 190])
        colour = np.array(colours[rng.integers(len(colours))], float)
        place, velocity = rng.uniform(0, self.side, 2), _heading(rng) * self.ball_px * rng.uniform(1, 8)
        radius, opacity = self.ball_px * rng.uniform(0.4, 0.9), rng.uniform(0.2, 1)
        shutter = np.linspace(0, rng.uniform(0, 0.6), 8)[:, None]
        for frame, age in zip(frames, AGES, strict=True):
            draw_streak(frame, place - velocity * (age + shutter), radius, colour, 0.0, opacity, 1.0)

    def _ball(self, frames: list[Pixels], place: Floats, speed: float) -> Floats:
        """`speed` is in diameters a frame interval."""
        rng = self.rng
        diameter = max(self.ball_px * np.exp(rng.normal(-0.1, 0.25)), 2.0)
        if rng.random() < 0.72:
            colour = rng.uniform(165, 310) * rng.normal(1, 0.04, 3)
        else:
            colour = np.array([rng.uniform(0, 105), rng.uniform(105, 190), 255]) * rng.uniform(0.72, 1.1)
        if rng.random() < 0.3:  # overexposed, so that even a long streak stays bright
            colour *= rng.uniform(1, 1.7)
        velocity = _heading(rng) * speed * diameter
        # One time in five the ball has just bounced or been hit.
        earlier = _heading(rng) * speed * diameter if rng.random() < 0.2 else velocity
        turned, shading = rng.uniform(0.3, 2), rng.uniform(0, 0.5) * (rng.random() < 0.8)
        gamma = rng.choice([1.0, rng.uniform(1.5, 3.0), rng.uniform(3.0, 6.0)], p=[0.25, 0.55, 0.2])
        exposure = min(rng.uniform(0, 1) ** 1.3 * 0.85, 11 / max(speed, 1))
        shutter = np.linspace(-0.5, 0.5, int(exposure * speed * 4) + 2) * exposure
        for frame, age in zip(frames, AGES, strict=False):
            ages = (age + shutter)[:, None]
            path = place - velocity * np.minimum(ages, turned) - earlier * np.maximum(ages - turned, 0)
            draw_streak(frame, path, diameter / 2, colour, shading, 1.0, gamma)
        return np.r_[place, np.abs(velocity) * exposure + diameter]

    def _net(self, frames: list[Pixels]) -> None:
        """A see-through band in front of everything."""
        rng = self.rng
        top = rng.integers(self.side)
        band = np.s_[top : top + int(self.ball_px * 4)]
        density, shade = rng.uniform(0.2, 0.55), rng.uniform(10, 110)
        for frame in frames:
            frame[band] = cv2.convertScaleAbs(frame[band], alpha=1 - density, beta=density * shade)
