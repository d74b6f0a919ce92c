"""The drill node: runs a drill as the action `drill/run`, paced by frame stamps."""

import time
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_srvs.srv import SetBool, Trigger

from tt_core.errors import InputError
from tt_core.ros import call_messages, convert, qos
from tt_core.ros.node import TableNode, run_node
from tt_drills.aim import Aim
from tt_drills.drills import drill_files, load_drill
from tt_drills.link import LauncherLink
from tt_drills.run import DrillRun
from tt_drills.settings import DrillSettings
from tt_launcher_driver.launcher import Throw
from tt_msgs.action import RunDrill
from tt_msgs.msg import DrillState, Score, Shot, TrajectoryArray

AIM = "aim"
STOPPED = "the drill was stopped"
STALE_S = 1.0


class DrillNode(TableNode):
    def __init__(self) -> None:
        super().__init__("drill")
        self._settings = settings = self.read_settings(DrillSettings)
        self._files = drill_files(settings.folder)
        names = dict.fromkeys([settings.drill, *self._files])
        self._titles = {name: load_drill(name, self._files).name for name in names} | {AIM: "Learn the aim"}
        self._aim_file = Path(settings.aim_file) if settings.aim_file else None
        stored = self._aim_file is not None and self._aim_file.exists()
        self._aim = Aim.load(self._aim_file) if self._aim_file and stored else Aim()
        self._aimed = stored or settings.aimed
        self._aim.solve((-0.8, 0.0), 6.0, 0.0)  # loads the kernels before a ball has to wait for them
        self._rng = np.random.default_rng(settings.seed or None)
        self._run: DrillRun | None = None
        self._goal: Any = None
        self._over: Future = Future()
        self._now_s = self._started_s = self._heard_s = 0.0
        self._name = self._message = ""
        self._autostart = settings.autostart
        self._played: int | None = None
        self._next_shot = 0  # a lower index is a correction
        self._link = LauncherLink(self, self._on_throw_result)
        self._publisher = self.create_publisher(DrillState, "drill/state", qos.LATCHED)
        self.create_subscription(TrajectoryArray, "trajectories", self._on_trajectories, qos.EVENTS)
        self.create_subscription(Shot, "shots", self._on_shot, qos.EVENTS)
        self.create_subscription(Score, "score", self._on_score, qos.LATCHED)
        self.create_service(SetBool, "drill/pause", self._on_pause)
        self.create_service(Trigger, "drill/stop", self._on_stop)
        self._server = ActionServer(
            self,
            RunDrill,
            "drill/run",
            self._execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )
        self.every(0.2, self._tick)

    def close(self) -> None:
        self._link.disarm()
        self._save_aim()

    async def _execute(self, goal: Any) -> RunDrill.Result:
        try:
            run = self._start(goal.request.drill or self._settings.drill)
        except InputError as error:
            self._message = str(error)
            goal.abort()
            return RunDrill.Result(message=self._message)
        self._goal, self._over = goal, Future(executor=self.executor)
        await self._over
        success, message = run.ending or (False, "")
        goal.canceled() if goal.is_cancel_requested else goal.succeed() if success else goal.abort()
        return RunDrill.Result(
            success=success, message=message, shots=run.shots, valid=run.valid, on_target=run.on_target
        )

    def _obstacle(self) -> str:
        blind = time.monotonic() - self._heard_s > STALE_S
        return self._link.obstacle() or ("the camera does not see the table" if blind else "")

    def _start(self, name: str, played: int = 0) -> DrillRun:
        if obstacle := "a drill is already running" if self._run else self._obstacle():
            raise InputError(obstacle)
        drill = None if name == AIM else load_drill(name, self._files)
        aim, aimed = (self._aim, self._aimed) if drill else (Aim(), False)
        count = (
            drill.count
            if drill and drill.count and not self._settings.exit_on_failure
            else self._settings.feeds
        )
        self._run = DrillRun(drill, count, aim, aimed, self._settings.left_handed, self._rng)
        self._run.shots = played
        self._name, self._message, self._started_s, self._autostart = name, "", self._now_s, False
        self._link.forget_throw()
        self._publish()
        return self._run

    def _on_trajectories(self, message: TrajectoryArray) -> None:
        self._now_s, self._heard_s = message.time_s, time.monotonic()
        if run := self._run:
            for flight in convert.progress_of(message).flights:
                run.saw(flight)
            phase = run.phase
            if self._link.armed and not self._link.busy and (setting := run.next_throw(self._now_s)):
                self._link.throw(setting)
            if run.phase != phase and not run.ending:
                self._publish()

    def _on_throw_result(self, result: Throw) -> None:
        if self._run:
            self._run.threw(result, self._now_s)

    def _on_shot(self, message: Shot) -> None:
        shot = call_messages.shot_of(message)
        if self._run and message.index >= self._next_shot and (shot.feed_time_s or 0) > self._started_s:
            self._run.called(shot)
        self._next_shot = max(self._next_shot, message.index + 1)

    def _on_score(self, message: Score) -> None:
        self._played = message.game_shots

    def _on_pause(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        if self._run:
            self._run.paused, response.success = request.data, True
            self._tick()
        return response

    def _on_stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        """For whoever did not start the drill, and so cannot cancel its goal."""
        self._autostart = False
        if self._run:
            self._run.ending, response.success = (False, STOPPED), True
            self._tick()
        return response

    def _tick(self) -> None:
        if self._autostart and self._played is not None and not self._obstacle():
            self._start(self._settings.drill, self._played)
        if run := self._run:
            if self._goal and self._goal.is_cancel_requested:
                run.ending = False, STOPPED
            elif obstacle := self._link.obstacle():
                run.ending = run.ending or (False, obstacle)
            if run.ending:
                self._end(run, *run.ending)
            else:
                self._link.disarm() if run.paused else self._link.arm()
                if self._goal:
                    self._goal.publish_feedback(
                        RunDrill.Feedback(phase=run.phase, shots=run.shots, count=run.count, valid=run.valid)
                    )
        self._publish()

    def _end(self, run: DrillRun, success: bool, message: str) -> None:
        interrupted = bool(self._link.obstacle()) and "emergency" not in message
        self._link.disarm()
        if run.aimed:
            self._aim, self._aimed = run.aim, True
            self._save_aim()
        self._run, self._message = None, message
        print(f"Drill {'finished' if success else 'stopped'}: {message}", flush=True)
        if self._goal:
            self._goal = None
            self._over.set_result(None)
        elif interrupted:  # only the simulator starts by itself, so only there is this safe
            self._autostart = self._settings.autostart
        elif not success and self._settings.exit_on_failure:
            raise InputError(message)

    def _save_aim(self) -> None:
        if self._aim_file and self._aimed:
            self._aim.save(self._aim_file)

    def _publish(self) -> None:
        run = self._run
        state = DrillState(
            header=convert.header(self._now_s), phase="idle", drill=self._name, message=self._message
        )
        state.drills, state.titles = list(self._titles), list(self._titles.values())
        if run:
            state.phase, state.shots, state.count = run.phase, run.shots, run.count
            if target := run.drill and run.drill.target:
                state.target_m = convert.floats(
                    [*target.place_m(1, self._settings.left_handed), target.radius_m]
                )
        elif self._autostart and self._played:
            state.phase = "paused"  # the same game goes on
        if self._played is not None or not self._autostart:
            self._publisher.publish(state)


def main() -> None:
    run_node(DrillNode)


if __name__ == "__main__":
    main()
