"""The drill node: runs a drill as the action `drill/run`, paced by frame stamps."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger

from tt_core import clock
from tt_core.errors import InputError
from tt_core.ros import call_messages, convert, flight_messages, qos
from tt_core.ros.node import TableNode, run_node
from tt_core.stamps import seconds
from tt_drills.aim import Aim
from tt_drills.coverage import Coverage
from tt_drills.drills import drill_files, load_drill
from tt_drills.link import LauncherLink
from tt_drills.run import DrillRun
from tt_drills.settings import DrillSettings
from tt_launcher_driver.controls import TWO_WHEELS
from tt_launcher_driver.launcher import SUSPENDED, Throw
from tt_msgs.action import RunDrill
from tt_msgs.msg import DrillState, Score, Shot, Target, TrajectoryArray
from tt_msgs.srv import Resume

AIM = "aim"
STOPPED = "the drill was stopped"
PAGE_GONE = "the page that started the drill went away"
BLIND = "the camera does not see the table"
UNSCORED = "waiting for the scoring"
NOT_YET = math.inf
SUSPENSION_S = 2.0


class DrillNode(TableNode):
    def __init__(self) -> None:
        super().__init__("drill")
        self._settings = settings = self.read_settings(DrillSettings, {"feeds"}, self._on_settings)
        self._files = drill_files(settings.folder)
        names = dict.fromkeys([settings.drill, *self._files])
        self._titles = {name: load_drill(name, self._files).name for name in names} | {AIM: "Learn the aim"}
        self._aim_file = Path(settings.aim_file) if settings.aim_file else None
        stored = self._aim_file is not None and self._aim_file.exists()
        self._aim = Aim.load(self._aim_file) if self._aim_file and stored else Aim()
        self._aimed = stored or settings.aimed
        self._aim.solve(
            TWO_WHEELS, (-0.8, 0.0), 6.0, 0.0
        )  # loads the kernels before a ball has to wait for them
        self._rng = np.random.default_rng(settings.seed or None)
        self._run: DrillRun | None = None
        self._finished: DrillRun | None = None  # whose result is shown, and still follows corrections
        self._goal: Any = None
        self._over: Future = Future()
        self._coverage = Coverage()
        self._started_s = NOT_YET  # balls fed from then on are the drill's
        self._page, self._page_heard_s = "", 0.0  # the one that last started or resumed the drill
        self._suspensions = clock.Suspensions(SUSPENSION_S)
        self._name = self._message = ""
        self._autostart = settings.autostart
        # The scoring starts a new game after any `idle`, so this is settled before the phase is first sent.
        self._game_goes_on = False
        self._score: Score | None = None
        self._shots: dict[int, Shot] = {}  # by id, as the scoring last sent them
        self._link = LauncherLink(self, self._on_throw_result)
        self._publisher = self.create_publisher(DrillState, "drill/state", qos.LATCHED)
        self.create_subscription(TrajectoryArray, "trajectories", self._on_trajectories, qos.EVENTS)
        self.create_subscription(Shot, "shots", self._on_shot, qos.WHOLE_JOURNAL)
        self.create_subscription(Score, "score", self._on_score, qos.LATCHED)
        self.create_subscription(String, "drill/pages", self._on_page, qos.EVENTS)
        self.create_service(Resume, "drill/resume", self._on_resume)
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

    def _on_settings(self, settings: DrillSettings) -> None:
        self._settings = settings

    async def _execute(self, goal: Any) -> RunDrill.Result:
        if refusal := "a drill is already running" if self._run else self._obstacle():
            goal.abort()
            return RunDrill.Result(message=refusal)
        try:
            run = self._start(goal.request.drill or self._settings.drill)
        except InputError as error:
            self._message, self._finished = str(error), None
            goal.abort()
            return RunDrill.Result(message=self._message)
        self._attend(goal.request.page)
        self._goal, self._over = goal, Future(executor=self.executor)
        await self._over
        success, message = run.ending or (False, "")
        goal.canceled() if goal.is_cancel_requested else goal.succeed() if success else goal.abort()
        return RunDrill.Result(
            success=success, message=message, shots=run.shots, valid=run.valid, on_target=run.on_target
        )

    def _obstacle(self) -> str:
        """What keeps a drill from running, for as long as it does."""
        if self._suspensions.just_woke():
            return SUSPENDED
        return self._link.obstacle() or (BLIND if self._coverage.is_blind else "")

    def _start(self, name: str, count: int = 0) -> DrillRun:
        drill = None if name == AIM else load_drill(name, self._files)
        aim, aimed = (self._aim, self._aimed) if drill else (Aim(), False)
        count = count or (drill and drill.count) or self._settings.feeds
        self._run = DrillRun(
            drill, count, self._link.controls, aim, aimed, self._settings.left_handed, self._rng
        )
        self._name, self._message, self._started_s, self._autostart = name, "", NOT_YET, False
        self._suspensions = clock.Suspensions(SUSPENSION_S)  # checking a long drill's reach was not one
        self._link.start_afresh()
        return self._run

    def _start_by_itself(self, score: Score) -> None:
        """After a restart, the game that the scoring has in hand goes on."""
        if not (self._game_goes_on and score.call_ids):
            self._start(self._settings.drill)
        elif first := self._shots.get(score.call_ids[0]):
            self._start(self._settings.drill, score.game_length)
            self._started_s = seconds(first.feed_time)
            for message in self._shots.values():
                self._on_shot(message)

    def _on_trajectories(self, message: TrajectoryArray) -> None:
        coverage = self._coverage
        broke = coverage.follow(seconds(message.time), message.interrupted)
        if run := self._run:
            phase = run.phase
            if broke:
                run.interrupt()
            for flight in flight_messages.update_of(message).flights:
                run.saw(flight)
            if coverage.is_whole:
                run.expire(coverage.now_s)
                if self._link.ready and (setting := run.next_throw(coverage.now_s)):
                    self._link.throw(setting)
            if run.phase != phase and not run.ending:
                self._publish()

    def _on_throw_result(self, result: Throw) -> None:
        if self._run:
            self._run.threw(result, self._coverage.now_s)

    def _on_shot(self, message: Shot) -> None:
        self._shots[message.id] = message
        if (run := self._run or self._finished) and seconds(message.feed_time) >= self._started_s:
            run.removed(message.id) if message.removed else run.called(call_messages.shot_of(message))

    def _on_score(self, message: Score) -> None:
        self._game_goes_on |= self._score is None and bool(message.call_ids)
        self._score, self._coverage.scored_s = message, seconds(message.header.stamp)

    def _attend(self, page: str) -> None:
        self._page, self._page_heard_s = page if self._settings.page_quiet_s else "", clock.now_s()

    def _on_page(self, message: String) -> None:
        if message.data == self._page:
            self._page_heard_s = clock.now_s()

    def _on_pause(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        return self._set_paused(request.data, "", response)

    def _on_resume(self, request: Resume.Request, response: Resume.Response) -> Resume.Response:
        return self._set_paused(False, request.page, response)

    def _set_paused(self, paused: bool, page: str, response: Any) -> Any:
        if self._run is None:
            response.message = "no drill is running"
            return response
        if paused != self._run.paused:
            self._run.paused, self._message = paused, ""
            self._attend(page)
            self._tick()
        response.success = True
        return response

    def _on_stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        """For whoever did not start the drill, and so cannot cancel its goal."""
        self._autostart = False
        if self._run:
            self._run.ending, response.success = (False, STOPPED), True
            self._tick()
        return response

    def _tick(self) -> None:
        if self._autostart and self._link.stopped:
            self._autostart = False
            self._give_up(self._obstacle())
        if self._autostart and (score := self._score) and not self._obstacle():
            self._start_by_itself(score)
        if run := self._run:
            self._tend(run)
        self._publish()

    def _tend(self, run: DrillRun) -> None:
        if self._goal and self._goal.is_cancel_requested:
            run.ending = False, STOPPED
        # A camera that pauses is left to the launcher, which gives it longer than a start does.
        suspended = SUSPENDED if self._suspensions.just_woke() else ""
        trouble = "" if run.ending else suspended or self._link.obstacle() or self._link.failure()
        if trouble:
            run.ending = False, trouble
        if run.ending:
            self._end(run, *run.ending, interrupted=bool(trouble))
            return
        if self._page and clock.now_s() - self._page_heard_s > self._settings.page_quiet_s:
            run.paused, self._page, self._message = True, "", PAGE_GONE
            print(f"Drill paused: {PAGE_GONE}", flush=True)
        if self._started_s == NOT_YET:
            if self._link.ball_may_leave:  # it belongs to the drill before
                return
            self._started_s = self._coverage.now_s
        self._link.disarm() if run.paused else self._link.arm()
        if self._goal:
            self._goal.publish_feedback(
                RunDrill.Feedback(phase=run.phase, shots=run.shots, count=run.count, valid=run.valid)
            )

    def _end(self, run: DrillRun, success: bool, message: str, interrupted: bool) -> None:
        self._link.disarm()
        if run.aimed:
            self._aim, self._aimed = run.aim, True
            self._save_aim()
        # An obstacle is shown while it lasts, and must not be named once it has gone.
        lasting = interrupted and self._obstacle() not in ("", SUSPENDED)
        self._run, self._message = None, STOPPED if lasting else message
        self._finished = run if success and run.drill else None
        self._attend("")
        print(f"Drill {'finished' if success else 'stopped'}: {message}", flush=True)
        if self._goal:
            self._goal = None
            self._over.set_result(None)
        elif interrupted and not self._link.stopped:  # safe, since only the simulator starts by itself
            self._autostart, self._game_goes_on = self._settings.autostart, True
        elif not success:
            self._give_up(message)

    def _give_up(self, message: str) -> None:
        if self._settings.exit_on_failure:
            raise InputError(message)

    def _save_aim(self) -> None:
        if self._aim_file and self._aimed:
            self._aim.save(self._aim_file)

    def _publish(self) -> None:
        run, score = self._run, self._score
        state = DrillState(
            header=convert.header(self._coverage.now_s, self.frames.table), phase="idle", drill=self._name
        )
        ending = self._finished.summary if self._finished else self._message
        state.message = self._message if run else self._obstacle() or ending
        state.drills, state.titles = list(self._titles), list(self._titles.values())
        if run and self._started_s != NOT_YET:
            state.phase, state.shots, state.count = run.phase, run.shots, run.count
            state.paused = run.paused
            state.message = state.message or ("" if self._coverage.is_scored else UNSCORED)
            if target := run.drill and run.drill.target:
                centre = convert.point((*target.place_m(1, self._settings.left_handed), 0))
                state.target = [Target(centre=centre, radius_m=float(target.radius_m))]
        elif self._autostart and self._game_goes_on and score and not score.over:
            state.phase, state.paused = "paused", True
            state.shots, state.count = score.game_shots, score.game_length
        if score or not self._autostart:
            self._publisher.publish(state)


def main() -> None:
    run_node(DrillNode)


if __name__ == "__main__":
    main()
