"""Robots fetch shelves for orders, and queue with them at picking stations."""

from collections import deque
from dataclasses import dataclass
from itertools import pairwise

from samebits.models import Drawing, EventQueue, Streams

Point = tuple[float, float]
WIDTH, HEIGHT, ROAD = 40, 22, 17.0  # metres
SHELVES = [(x, y) for y in range(14, 1, -2) for x in range(4, 38, 4)]  # the most wanted first
ORDERS = -1  # their id among the robots' ids, so an order goes first in a tie


@dataclass
class Robot:
    route: list[Point]
    since: float = 0.0
    doing: str = "idle"
    ordered: float = 0.0
    station: int = 0


def length(route: list[Point]) -> float:
    return sum(int(abs(x - u) + abs(y - v)) for (x, y), (u, v) in pairwise(route))


class Warehouse:
    """A step is two seconds. Robots go a metre a second, and pass through each other."""

    version = 1

    def __init__(
        self, streams: Streams, robots: int = 6, stations: int = 2, orders_per_hour: float = 400
    ) -> None:
        self.arrivals, self.wants = streams["arrivals"], streams["wants"]
        self.picks, self.jams = streams["picks"], streams["jams"]
        self.gap = 3600 / orders_per_hour
        self.stations = [(WIDTH * (2 * i + 1) // (2 * stations), 20) for i in range(stations)]
        self.lines: list[deque[int]] = [deque() for _ in range(stations)]
        self.robots = [Robot([self.stations[i % stations]]) for i in range(robots)]
        self.backlog: deque[tuple[float, int]] = deque()
        self.done, self.waited = 0, 0.0
        self.queue = EventQueue()
        self.queue.schedule(self.arrivals.exponential(self.gap), ORDERS)

    def step(self) -> list[tuple[int, int]]:
        """Gives its decisions: which robot was sent to which shelf."""
        sent = []
        for who, _ in self.queue.until(self.queue.now + 2):
            if who == ORDERS:
                self.backlog.append((self.queue.now, self.wants.zipf(0.8, len(SHELVES)) - 1))
                self.queue.schedule(self.arrivals.exponential(self.gap), ORDERS)
            else:
                self.advance(who, self.robots[who])
            idle = [i for i, robot in enumerate(self.robots) if robot.doing == "idle"]
            if idle and self.backlog:
                sent.append(self.send(idle, *self.backlog.popleft()))
        return sent

    def send(self, idle: list[int], ordered: float, shelf: int) -> tuple[int, int]:
        x, y = SHELVES[shelf]
        # The nearest robot, and the station with the fewest on their way. Ids break the ties.
        who = min(idle, key=lambda i: (abs(self.robots[i].route[-1][0] - x), i))
        bound = [robot.station for robot in self.robots if robot.doing != "idle"]
        station = min(range(len(self.stations)), key=lambda i: (bound.count(i), i))
        start, end = self.robots[who].route[-1], self.stations[station]
        route = [start, (start[0], ROAD), (x - 2, ROAD), (x - 2, y)]
        route += [(x - 2, ROAD), (end[0], ROAD), end]
        self.robots[who] = Robot(route, self.queue.now, "fetching", ordered, station)
        self.queue.schedule(length(route), who)
        return who, shelf

    def advance(self, who: int, robot: Robot) -> None:
        line = self.lines[robot.station]
        if robot.doing == "fetching":
            robot.doing = "queueing"
            line.append(who)
        else:
            self.robots[line.popleft()].doing = "idle"
            self.done, self.waited = self.done + 1, self.waited + self.queue.now - robot.ordered
        if line and self.robots[line[0]].doing == "queueing":
            self.robots[line[0]].doing = "picking"
            jam = self.jams.exponential(60) if self.jams.uniform() < 0.02 else 0
            self.queue.schedule(self.picks.lognormal(2.4, 0.4) + jam, line[0])

    def state(self) -> dict[str, object]:
        names = ("queue", "robots", "lines", "backlog", "done", "waited")
        return {name: getattr(self, name) for name in names}

    def measures(self) -> dict[str, float]:
        found: dict[str, float] = {"done": self.done, "backlog": len(self.backlog)}
        return found | {"wait": self.waited / self.done} if self.done else found

    def place(self, who: int, robot: Robot) -> Point:
        if who in (line := self.lines[robot.station]):
            return robot.route[-1][0] + 1.3 * line.index(who), robot.route[-1][1]
        left = self.queue.now - robot.since
        for (x, y), (u, v) in pairwise(robot.route):
            if left < (leg := abs(u - x) + abs(v - y)):
                return x + (u - x) * left / leg, y + (v - y) * left / leg
            left -= leg
        return robot.route[-1][0] - 2, robot.route[-1][1]

    def picture(self) -> Drawing:
        drawing = Drawing(WIDTH, HEIGHT)
        wanted = {shelf for _, shelf in self.backlog}
        for i, (x, y) in enumerate(SHELVES):
            drawing.rectangle(x - 1.2, y - 0.8, 2.4, 1.6, 2 if i in wanted else "#cfc8b8")
        for x, y in self.stations:
            drawing.rectangle(x - 1, y - 1, 2, 2, 3)
        for who, robot in enumerate(self.robots):
            colour = {"idle": 5, "queueing": 4}.get(robot.doing, 1)
            drawing.circle(*self.place(who, robot), 0.6, colour)
        return drawing
