"""Renders three-frame scenes: a backdrop, things that move but are not balls, and balls."""

from itertools import pairwise

import cv2
import numpy as np

from tt_core.frame import Pixels
from tt_core.streak import draw_streak
from tt_core.table import Floats
from tt_detector.training.prints import any_colour, cover, printed, skin_colour
from tt_detector.training.props import Props

AGES = (0.0, 1.0, 2.0)  # of the three frames, in frame intervals: now, before, earlier
LONGEST_STREAK = 13  # in diameters, which is what the widest crop holds
# A ball is drawn only where it changes the picture by this many grey levels, before a still backdrop
# and among things that move. Fainter ones would teach the network to guess at every hand.
VISIBLE_ALONE, VISIBLE_IN_CLUTTER = 9, 30


def _spread(rng: np.random.Generator, least: float, most: float) -> float:
    """As likely in one octave as in the next."""
    return float(np.exp(rng.uniform(np.log(least), np.log(most))))


def _heading(rng: np.random.Generator) -> Floats:
    angle = rng.normal(0, 0.45) + np.pi * rng.integers(2) if rng.random() < 0.5 else rng.uniform(0, 7)
    return np.array([np.cos(angle), np.sin(angle)])


class SceneRenderer:
    """Draws square scenes `side` pixels wide, in which a typical ball is `ball_px` wide."""

    def __init__(self, props: Props, side: int, ball_px: float, rng: np.random.Generator) -> None:
        self.props, self.side, self.ball_px, self.rng = props, side, ball_px, rng
        self._grid = np.indices((side, side), np.float32)

    def render(self) -> tuple[list[Pixels], Floats]:
        """The frames, newest first, and a (u, v, width, height) for each ball in the newest."""
        rng = self.rng
        backdrop = self._photo() if rng.random() < 0.8 else self._drawing()
        if rng.random() < 0.15:
            backdrop = printed(backdrop, self.ball_px, rng)
        frames = self._sway(backdrop, 0.02, 2.5) if rng.random() < 0.22 else [backdrop.copy() for _ in AGES]
        if rng.random() < 0.1:  # a dead ball
            self._ball(frames, rng.uniform(0, self.side, 2), speed=0.0)
        crowded = bool(self.props.people) and rng.random() < 0.6
        if crowded:
            self._person(frames)
        for _ in range(rng.choice([0, 0, 0, 1] if crowded else [0, 0, 1, 1, 2, 3])):
            self._limb(frames)
        if rng.random() < 0.15:
            self._distraction(frames)
        balls = []
        for _ in range(rng.choice([0, 1] if crowded else [0, 1, 1, 1, 1, 2])):
            speed = _spread(rng, 0.9 if crowded else 0.35, 18)
            balls += self._visible_ball(frames, rng.uniform(0.2, 0.8, 2) * self.side, speed)
        if rng.random() < 0.12:
            self._net(frames)
        return self._lit(frames), np.reshape(balls, (-1, 4))

    def _lit(self, frames: list[Pixels]) -> list[Pixels]:
        """What the hall's light and the camera's processing do to everything alike."""
        rng = self.rng
        if rng.random() < 0.2:  # a dim hall, or a poor white balance
            tint = np.diag(rng.uniform(0.45, 1) * rng.normal(1, 0.07, 3))
            frames = [cv2.transform(frame, tint) for frame in frames]
        if rng.random() < 0.12:  # flickering light
            frames = [cv2.convertScaleAbs(frame, alpha=rng.normal(1, 0.04)) for frame in frames]
        if rng.random() < 0.06:  # noise reduction, which leaves a ghost of the frame before
            ghost = rng.uniform(0.05, 0.25)
            frames[:2] = [cv2.addWeighted(new, 1 - ghost, old, ghost, 0) for new, old in pairwise(frames)]
        if rng.random() < 0.04:  # a repeated frame among the older two
            frames[2] = frames[1]
        return frames

    def _photo(self) -> Pixels:
        """The busier of two patches of a photograph, since that is where players and logos are."""
        rng = self.rng
        picture = self.props.backdrops[rng.integers(len(self.props.backdrops))]
        height, width = picture.shape[:2]
        span = self.side / self.ball_px * rng.uniform(3, 11)
        span = int(min(span, height, width))
        tops = (rng.beta(2, 2.5, 2) * (height - span)).astype(int)
        lefts = (rng.beta(2.5, 2.5, 2) * (width - span)).astype(int)
        patches = [picture[v : v + span, u : u + span] for v, u in zip(tops, lefts, strict=True)]
        patch = max(patches, key=lambda one: float(cv2.meanStdDev(one[::4, ::4])[1].sum()))
        method = cv2.INTER_AREA if span > self.side else cv2.INTER_CUBIC
        patch = cv2.resize(patch, (self.side, self.side), interpolation=method)
        mixing = np.eye(3)[rng.permutation(3)] if rng.random() < 0.3 else np.eye(3)
        lift = rng.uniform(0, 170) if rng.random() < 0.2 else 0.0
        gain = rng.uniform(0.65, 1.2) * (1 - lift / 255)
        return cv2.transform(patch, np.column_stack([mixing * gain, np.full(3, lift)]))

    def _drawing(self) -> Pixels:
        """Flat colours and lines: a plain wall, a table's edge, another simulator."""
        rng = self.rng
        picture = np.empty((self.side, self.side, 3), np.uint8)
        picture[:] = np.clip(rng.uniform(20, 240) + rng.normal(0, rng.choice([6, 40]), 3), 0, 255)
        for _ in range(rng.integers(5)):
            a, b = rng.integers(-self.side // 2, self.side * 3 // 2, (2, 2)).tolist()
            thin = rng.random() < 0.6
            colour = np.full(3, rng.uniform(180, 255)) if thin else any_colour(rng)
            width = self.ball_px * (rng.uniform(0.2, 0.7) if thin else rng.uniform(2, 12))
            cv2.line(picture, a, b, colour.tolist(), max(int(width), 1), cv2.LINE_AA)
        return picture

    def _person(self, frames: list[Pixels]) -> None:
        """Part of a real player. Hands, shoes and logos are what is most often taken for a ball."""
        rng = self.rng
        person = self.props.people[rng.integers(len(self.props.people))]
        zoom = self.ball_px / _spread(rng, 3.5, 12)
        pose = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 15), zoom)
        spots = rng.integers(person.cutout.shape[1::-1], size=(rng.choice([3, 40]), 2))
        colours = person.cutout[spots[:, 1], spots[:, 0]]
        pose[:, 2] = self.side / 2 - pose[:, :2] @ spots[colours.min(1).argmax()]  # the whitest of them
        layer, before = (
            cv2.warpAffine(cv2.GaussianBlur(one, (3, 3), 0.35 / zoom), pose, (self.side, self.side))
            for one in (person.cutout, person.before)
        )
        if rng.random() < 0.12:  # two real moments, in which every limb has moved its own way
            before = np.dstack([before, layer[..., 3]])
            layers = [layer, before, self._sway(before, 0.3, 2.5)[1]]
        else:
            if rng.random() < 0.5:
                layer[..., :3] = printed(layer[..., :3], self.ball_px, rng)
            layers = self._sway(layer, 0.08, 4.0, 7)
        mixing = np.eye(3)[rng.permutation(3)] if rng.random() < 0.3 else np.eye(3)
        mixing = mixing * rng.uniform(0.75, 1.6) * rng.normal(1, 0.08, 3)
        for frame, moved in zip(frames, layers, strict=True):
            cover(frame, cv2.transform(moved[..., :3].copy(), mixing), moved[..., 3])

    def _sway(self, backdrop: Pixels, least: float, most: float, joints: int = 4) -> list[Pixels]:
        """Move a picture unevenly, by `least` to `most` ball widths a frame, as a body or crowd moves."""
        rng = self.rng
        reach = self.ball_px * _spread(rng, least, most)
        knots = rng.normal(0, reach, (2, 1, 1)) + rng.normal(
            0, min(reach, self.ball_px) * rng.random(), (2, joints, joints)
        )
        size = (self.side, self.side)
        flow = np.array([cv2.resize(axis, size, interpolation=cv2.INTER_CUBIC) for axis in knots], np.float32)
        smear = min(rng.choice([0, 0.5]) * rng.random(), 0.5 * self.ball_px / reach)

        def at(age: float) -> Pixels:
            rows, columns = self._grid + flow * np.float32(age)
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
            tint = np.column_stack([np.eye(3) * rng.uniform(0, 0.35), any_colour(rng) * 0.9])
            sprite = cv2.transform(sprite, tint)
        if rng.random() < 0.5:
            sprite = printed(sprite, ball, rng)
        mask = np.zeros((side, side), np.uint8)
        middle = (side // 2, side // 2)
        if rng.random() < 0.5:
            axes = (int(ball * rng.uniform(1.5, 7)), int(ball * rng.uniform(1.1, 4)))
            cv2.ellipse(mask, middle, axes, rng.uniform(0, 180), 0, 360, 255, -1, cv2.LINE_AA)
        else:
            far_end = (side / 2 + _heading(rng) * side).astype(int).tolist()
            thickness = int(ball * rng.uniform(1.2, 3 if rng.random() < 0.7 else 9)) + 1
            cv2.line(mask, middle, far_end, 255, thickness, cv2.LINE_AA)
            if rng.random() < 0.6:
                self._hand(sprite, mask)
        speed = _spread(rng, 0.08, 7)
        layer = np.dstack([sprite, mask])
        velocity = _heading(rng) * ball * speed
        layer = self._smear(layer, velocity * rng.uniform(0, 0.8))
        start, turn = rng.uniform(-0.3, 0.3, 2) * side, rng.normal(0, 8) * min(speed, 1.5)
        for frame, age in zip(frames, AGES, strict=True):
            pose = cv2.getRotationMatrix2D(middle, turn * age, 1.0)
            pose[:, 2] = pose[:, 2] + start - velocity * age
            moved = cv2.warpAffine(layer, pose, (side, side), borderMode=cv2.BORDER_REPLICATE)
            cover(frame, moved[..., :3].copy(), moved[..., 3])

    def _hand(self, sprite: Pixels, mask: Pixels) -> None:
        """A fist or a shoe at a limb's end, with fingers or a racket's edge sticking out."""
        rng, ball, middle = self.rng, self.ball_px, (self.side // 2, self.side // 2)
        colour = (skin_colour(rng) if rng.random() < 0.6 else any_colour(rng)).tolist()
        radius = int(ball * rng.uniform(0.8, 2.0)) + 1
        tips = [middle + _heading(rng) * ball * rng.uniform(2, 5) for _ in range(rng.choice([0, 1, 1, 4]))]
        width = max(int(ball * rng.uniform(0.3, 0.6)), 1)
        for picture, paint in ((sprite, colour), (mask, 255)):
            cv2.circle(picture, middle, radius, paint, -1, cv2.LINE_AA)
            for tip in tips:
                cv2.line(picture, middle, tip.astype(int).tolist(), paint, width, cv2.LINE_AA)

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

    def _visible_ball(self, frames: list[Pixels], place: Floats, speed: float) -> list[Floats]:
        """Draw a ball and return its box, unless no one could see it there."""
        drawn = [frame.copy() for frame in frames]
        box = self._ball(drawn, place, speed)
        left, top = np.maximum(place - box[2:] / 2 - self.ball_px, 0).astype(int)
        right, bottom = (place + box[2:] / 2 + self.ball_px).astype(int)
        around = np.s_[top:bottom, left:right]
        clutter = cv2.absdiff(frames[0][around], frames[1][around]).mean()
        patch = max(round(0.6 * self.ball_px), 3)
        trace = cv2.blur(cv2.absdiff(drawn[0][around], frames[0][around]), (patch, patch)).max()
        if trace < min(VISIBLE_ALONE + 3 * clutter, VISIBLE_IN_CLUTTER):
            return []
        shown = 1 if self.rng.random() < 0.06 else len(frames)  # it may just have come out of hiding
        frames[:shown] = drawn[:shown]
        return [box]

    def _ball(self, frames: list[Pixels], place: Floats, speed: float) -> Floats:
        """`speed` is in diameters a frame interval."""
        rng = self.rng
        diameter = max(self.ball_px * np.exp(rng.normal(-0.1, 0.25)), 1.8)
        if rng.random() < 0.72:
            colour = rng.uniform(150, 300) * rng.normal(1, 0.05, 3)
        else:
            colour = np.array([rng.uniform(0, 105), rng.uniform(105, 190), 255]) * rng.uniform(0.72, 1.1)
        if rng.random() < 0.25:  # overexposed, so that even a long streak stays bright
            colour *= rng.uniform(1, 1.7)
        velocity = _heading(rng) * speed * diameter
        # One time in five the ball has just bounced or been hit.
        earlier = _heading(rng) * speed * diameter if rng.random() < 0.2 else velocity
        turned, shading = rng.uniform(0.3, 2), rng.uniform(0, 0.5) * (rng.random() < 0.8)
        gamma = rng.choice([1.0, rng.uniform(1.5, 3.0), rng.uniform(3.0, 6.0)], p=[0.3, 0.55, 0.15])
        exposure = min(rng.uniform(0, 1) ** 1.15, (LONGEST_STREAK - 1) / max(speed, 1))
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
