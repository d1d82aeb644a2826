"""A Kalman filter follows a drifting boat by satellite fixes, and by a camera that drops frames."""

import numpy as np
from numpy.typing import NDArray

from samebits.models import Drawing, Streams

Vector = NDArray[np.float64]
MOTION = np.block([[np.eye(2), np.eye(2)], [np.zeros((2, 2)), np.eye(2)]])  # x, y, and their speeds
PUSH = np.vstack([0.5 * np.eye(2), np.eye(2)])
POSITION, SPEED = np.eye(4)[:2], np.eye(4)[2:]
GUSTS, SATELLITE, CAMERA = 0.06, 4.0, 0.25  # standard deviations
WITHIN_95 = 5.991464547107979  # of chi squared with two degrees of freedom: -2 ln 0.05


class Kalman:
    """A step is a second. The filter takes its sensors' noise for `doubt` times what it is."""

    version = 1
    # numpy's matrix products differ between processors in their last bits.
    tolerances = {"sigma": 1e-6}  # noqa: RUF012

    def __init__(self, streams: Streams, doubt: float = 1.0, dropped: float = 0.3) -> None:
        self.wind, self.satellite = streams["wind"], streams["satellite"]
        self.camera, self.drops = streams["camera"], streams["drops"]
        self.doubt, self.dropped = doubt, dropped
        spread = np.array([3.0, 3.0, 0.2, 0.2])
        self.estimate, self.covariance = np.array([0.0, 0.0, 1.0, 0.0]), np.diag(spread * spread)
        self.truth = self.estimate + spread * streams["start"].normal(size=4)
        self.time, self.covered, self.scores = 0, 0, 0.0
        self.track, self.guesses = [self.truth[:2]], [self.estimate[:2]]
        self.fixes: list[Vector] = []

    def step(self) -> None:
        self.time += 1
        self.truth = MOTION @ self.truth + PUSH @ self.wind.normal(0, GUSTS, 2)
        self.estimate = MOTION @ self.estimate
        self.covariance = MOTION @ self.covariance @ MOTION.T + GUSTS * GUSTS * PUSH @ PUSH.T
        # Drawn even if it is dropped, so that the rate of drops moves no other frame's noise.
        seen = SPEED @ self.truth + self.camera.normal(0, CAMERA, 2)
        if self.drops.uniform() >= self.dropped:
            self.correct(SPEED, seen, CAMERA * self.doubt)
        if self.time % 5 == 0:
            self.fixes.append(POSITION @ self.truth + self.satellite.normal(0, SATELLITE, 2))
            self.correct(POSITION, self.fixes[-1], SATELLITE * self.doubt)
        error = (self.estimate - self.truth)[:2]
        score = float(error @ np.linalg.solve(self.covariance[:2, :2], error))
        self.covered, self.scores = self.covered + (score < WITHIN_95), self.scores + score
        self.track.append(self.truth[:2])
        self.guesses.append(self.estimate[:2])

    def correct(self, sensor: Vector, reading: Vector, sigma: float) -> None:
        surprise = sensor @ self.covariance @ sensor.T + sigma * sigma * np.eye(2)
        gain = np.linalg.solve(surprise, sensor @ self.covariance).T
        self.estimate = self.estimate + gain @ (reading - sensor @ self.estimate)
        self.covariance = self.covariance - gain @ surprise @ gain.T

    def state(self) -> dict[str, Vector]:
        return {"truth": self.truth, "estimate": self.estimate, "covariance": self.covariance}

    def measures(self) -> dict[str, float]:
        return {
            "error": float(np.linalg.norm((self.estimate - self.truth)[:2])),
            "sigma": float(np.sqrt(np.trace(self.covariance[:2, :2]))),
            "coverage": self.covered / max(self.time, 1),
            "nees": self.scores / max(self.time, 1),
        }

    def picture(self) -> Drawing:
        points = np.array([*self.track, *self.guesses, *self.fixes])
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        scale, centre = 0.9 / max(np.ptp(points, axis=0) / (200, 70)), np.array([100, 35])
        drawing = Drawing(200, 70)
        for fix in self.fixes:
            drawing.circle(*(fix - middle) * scale + centre, 0.8, 2)
        drawing.line((np.array(self.track) - middle) * scale + centre, 1.2, 3)
        drawing.line((np.array(self.guesses) - middle) * scale + centre, 0.4, 1)
        return drawing
