"""A recogniser, as matching sees it."""

from dataclasses import dataclass
from functools import cache

from elapse.engine.errors import ElapseError
from elapse.engine.matching.calibration import Calibration
from elapse.engine.matching.coder import Coder
from elapse.engine.matching.scoring import Prior
from elapse.engine.networks.records import CODE_SIZE, matching_key, model_file

AIM = "aim"


@dataclass(frozen=True, eq=False)
class Recogniser:
    coder: Coder | None
    """None for AIM, whose code comes with every face."""
    calibration: Calibration | None

    @property
    def key(self) -> str:
        """What a case records as the models behind a score."""
        return f"{self.coder.name} {self.coder.key}" if self.coder else matching_key()

    @property
    def prior(self) -> Prior:
        if self.calibration:
            return self.calibration.prior
        return Prior.blank(self.coder.shape[0] if self.coder else CODE_SIZE)


def aim() -> Recogniser:
    return _calibrated_aim(matching_key())


@cache
def _calibrated_aim(key: str) -> Recogniser:
    if not (calibration := Calibration.load(model_file("calibration"), key)):
        raise ElapseError("The calibration is for other models. Run `elapse train calibrate`.")
    return Recogniser(None, calibration)
