"""Works through the jobs. Each is a file until it is done, so the queue outlives the app."""

import asyncio
import json
import shutil
import tempfile
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tt_app.child import end_child, start_child
from tt_app.jobs import Analyse, Export, Job, MakePlayable
from tt_app.library import Library
from tt_app.problems import words_for
from tt_app.results import take_results
from tt_core.errors import InputError
from tt_core.files import write_whole

CRASHED = "it stopped unexpectedly; the terminal may say why"


@dataclass
class Run:
    child: asyncio.subprocess.Process | None = None
    share: float | None = None  # how much is done, where that is known
    ended: asyncio.Event = field(default_factory=asyncio.Event)


class JobQueue:
    def __init__(self, library: Library) -> None:
        self._library, self._path = library, library.own / "queue"
        self._path.mkdir(exist_ok=True)
        self.jobs: dict[int, Job] = {}  # by number, in order
        self.runs: dict[int, Run] = {}
        self.finished = 0  # rises whenever a job has changed a session
        self._tasks: set[asyncio.Task[None]] = set()
        self._closing = False
        for file in sorted(self._path.glob("*.json")):
            with suppress(ValueError):
                job = Job.model_validate(json.loads(file.read_bytes()))
                self.jobs[job.number] = job
        self._number = max(self.jobs, default=0)

    def _file(self, job: Job) -> Path:
        return self._path / f"{job.number:08}.json"

    def of(self, folder: Path) -> list[Job]:
        return [job for job in self.jobs.values() if job.session == self._library.name_of(folder)]

    async def add(self, folder: Path, task: Analyse | MakePlayable | Export) -> None:
        """It takes the place of the session's other job of its kind, unless both are exports."""
        self._number += 1
        job = Job(number=self._number, session=self._library.name_of(folder), task=task)
        write_whole(self._file(job), json.dumps(job.model_dump()))
        for other in self.of(folder):
            if other.task.kind == task.kind and not isinstance(task, Export):
                await self.cancel(other.number)
        self.jobs[job.number] = job
        self.advance()

    def retry(self, number: int) -> None:
        if job := self.jobs.get(number):
            job.error, job.needs_table = "", False
            write_whole(self._file(job), json.dumps(job.model_dump()))
            self.advance()

    async def cancel(self, number: int) -> None:
        if job := self.jobs.pop(number, None):
            self._file(job).unlink(missing_ok=True)
        await self._stop(number)

    async def close(self) -> None:
        """What is under way starts afresh next time."""
        self._closing = True
        for number in list(self.runs):
            await self._stop(number)

    async def _stop(self, number: int) -> None:
        if run := self.runs.get(number):
            if run.child:
                end_child(run.child)
            await run.ended.wait()

    def advance(self) -> None:
        """One job of each kind runs at a time, so that a short export need not wait for a long analysis."""
        busy = {self.jobs[number].task.kind for number in self.runs if number in self.jobs}
        for job in self.jobs.values():
            if not (job.error or job.task.kind in busy or self._closing):
                busy.add(job.task.kind)
                self.runs[job.number] = Run()
                self._tasks.add(task := asyncio.create_task(self._run(job)))
                task.add_done_callback(self._tasks.discard)

    def _is_wanted(self, job: Job) -> bool:
        return job.number in self.jobs and not self._closing

    async def _run(self, job: Job) -> None:
        folder, follow_up = self._library.root / job.session, None
        try:
            follow_up = await self._work(job, folder)
        except Exception as error:  # whatever it is, the other jobs must go on
            if not isinstance(error, InputError | OSError):
                traceback.print_exc()
            if self._is_wanted(job):
                job.error = words_for(error) if isinstance(error, InputError | OSError) else CRASHED
                with suppress(OSError):  # with a full disk it is tried again after a restart
                    write_whole(self._file(job), json.dumps(job.model_dump()))
        finally:
            self.runs.pop(job.number).ended.set()
        self.advance()
        if follow_up:
            await self.add(folder, follow_up)

    async def _work(self, job: Job, folder: Path) -> MakePlayable | None:
        """The worker writes into a scratch folder, so that a job that fails leaves the session as it was."""
        if not folder.is_dir():
            raise InputError(f"{folder} has been moved or deleted")
        prefix = f".work-{job.task.kind}-"
        for stale in folder.glob(f"{prefix}*"):
            shutil.rmtree(stale, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=prefix, dir=folder, ignore_cleanup_errors=True) as scratch:
            await self._follow(job, {"folder": str(folder), "out": scratch, "job": job.model_dump()})
            if not self._is_wanted(job):
                return None
            follow_up = await asyncio.to_thread(take_results, job.task, Path(scratch), folder)
        self.jobs.pop(job.number, None)
        self._file(job).unlink(missing_ok=True)
        self.finished += 1
        return follow_up

    async def _follow(self, job: Job, order: dict[str, object]) -> None:
        run, error = self.runs[job.number], CRASHED
        run.child = await start_child("tt_app.worker", json.dumps(order))
        if not self._is_wanted(job):
            end_child(run.child)
        assert run.child.stdout
        async for line in run.child.stdout:
            with suppress(ValueError):  # a library's own chatter
                news = json.loads(line)
                run.share, error = news.get("share", run.share), news.get("error", error)
                job.needs_table = news.get("needs_table", False)
        if await run.child.wait():
            raise InputError(error)
