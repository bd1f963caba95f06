"""A disk that really fills. Needs mount namespaces, so it is part of `make check-stress`."""

from harness import CLGANTT, run
from recording import CLIENT, TestCase


class FullDisk(TestCase):
    def test_a_full_disk(self):
        (self.folder / "disk").mkdir()
        for way in (
            f"'{CLGANTT}' record -q -o disk/trace.db --",
            'env LD_PRELOAD="$PRELOAD" CLGANTT_OUTPUT=disk/trace.db',
        ):
            script = f'mount -t tmpfs -o size=1m none disk && {way} "$0" run 30000 && cp disk/* .'
            env = {"PRELOAD": self.preload_environment("")["LD_PRELOAD"]}
            result = run("unshare", "-rm", "sh", "-c", script, CLIENT, cwd=self.folder, env=env)
            self.assertCutShort(result, self.folder / "trace.db", "No space left")
