import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autotelic import config
from autotelic.learners.curiosity.agent import Coaching
from autotelic.learners.curiosity.dreams import dream
from autotelic.learners.curiosity.forecast import LENGTHS, Forecast, backlog
from autotelic.learners.curiosity.lifecycle import Life, restart
from autotelic.learners.curiosity.lookout import Lookout, Why
from autotelic.learners.curiosity.modelling import Modelling
from autotelic.learners.curiosity.settings import AgentSettings, LifeSettings, ModelSettings
from autotelic.learners.curiosity.situation import Situation
from autotelic.learners.curiosity.tracks import Surprise, Tracks
from autotelic.learners.curiosity.usual import Example
from autotelic.learners.curiosity.views import STEPS, Views
from autotelic.worlds.camera import events
from autotelic.worlds.camera.camera import Look, Reach

VIEWS = Views(Reach((-180, 180), (-30, 30), (5, 30)), 180)
BRIEF_AND_LONG = np.isin(LENGTHS, (3, 16)) / 2


def dreams_of(agent, random):
    model = Modelling(ModelSettings(), random, "cpu").network
    facts = np.hstack(
        [VIEWS.poses[random.integers(36, size=agent.dreams)], np.ones((agent.dreams, 2))]
    )
    starts = Example(random.integers(256, size=(agent.dreams, 64, 64, 10), dtype="u1"), facts)
    return dream(model, starts, VIEWS, (np.ones(36), BRIEF_AND_LONG), agent, random)


def test_the_default_views_are_the_benchmarks_and_the_first_few_are_spread():
    assert [VIEWS[view] for view in range(len(VIEWS))] == events.VIEWS
    first = VIEWS.poses[VIEWS.tour[:6]]
    assert sorted(VIEWS.tour) == list(range(36))
    assert np.ptp(first[:, 1]) == 60
    assert np.ptp(first[:, 0]) >= 180


@given(st.floats(-180, 179), st.floats(-30, 30), st.floats(5, 30))
def test_the_21_steps_wrap_and_keep_within_limits(pan, tilt, fov):
    (options,), (leads,) = VIEWS.options(np.array([[pan, tilt, fov]]), "steps")
    assert len(np.unique(STEPS, axis=0)) == len(options) == 21
    assert (options.min(0) >= (-180, -30, 5)).all()
    assert (options.max(0) <= (180, 30, 30)).all()
    assert np.abs((options - VIEWS.poses[leads] + 180)[:, :2] % 360 - 180).max() <= 15.001


def test_dreams_follow_their_actions_and_their_own_predictions():
    dreams = dreams_of(AgentSettings(dreams=70, horizon=4), np.random.default_rng(0))
    seen = dreams.situations
    np.testing.assert_array_equal(seen.pose[1:], VIEWS.poses[dreams.actions])
    np.testing.assert_array_equal(seen.ages[1:].argmin(2), dreams.actions)
    assert np.abs(np.diff(seen.sight, axis=0)).mean((1, 2, 3)).min() > 0.01


def harvest(choose):
    """The surprises that 400 looks are expected to find, where one view is busy."""
    rates, ages, total = np.r_[12, np.geomspace(0.7, 1.4, 35)], np.arange(1, 37), 0
    for _ in range(400):
        total += (rates * backlog(BRIEF_AND_LONG, ages))[view := choose(ages, rates)]
        ages = np.where(np.arange(36) == view, 1, ages + 1)
    return total


def test_an_agent_learns_from_dreams_to_beat_a_patrol_and_plain_greed():
    agent, random = AgentSettings(), np.random.default_rng(0)
    dreams, trainee = dreams_of(agent, random), Coaching(agent, 64, random, "cpu")
    sight, pose = dreams.situations.sight[0, :1], VIEWS.poses[:1]

    def choose(ages, rates):
        known = ages[None], rates[None], BRIEF_AND_LONG[None]
        return trainee.network.act(Situation(sight, pose, *known, *VIEWS.options(pose, "jumps")))

    untrained, patrol = harvest(choose), harvest(lambda ages, _: ages.argmax())
    for age in range(30):
        trainee.epoch(dreams, age, random)
    greedy = harvest(lambda ages, rates: (rates * backlog(BRIEF_AND_LONG, ages)).argmax())
    assert harvest(choose) > 1.05 * max(greedy, patrol, untrained)


def test_an_agent_that_is_paid_the_gradient_goes_where_it_is_large():
    agent, random = AgentSettings(reward="gradient", discount=0.5), np.random.default_rng(0)
    dreams, trainee = dreams_of(agent, random), Coaching(agent, 64, random, "cpu")
    dreams = dreams._replace(rewards=np.float32(1 + 2 * (dreams.actions == 20)))
    for age in range(25):
        trainee.epoch(dreams, age, random)
    assert trainee.network.act(Situation(*(part[0, :1] for part in dreams.situations))) == 20


def test_the_forecast_finds_a_busy_view_and_lets_it_go():
    forecast = Forecast(36)
    for frame in range(3600):
        forecast.looked(frame % 36, 36, frame % 360 == 7)
    busy = forecast.rates()
    assert busy[7] > 10 * np.delete(busy, 7).max()
    for _ in range(1500):
        forecast.looked(7, 3, 0)
    assert forecast.rates()[7] < busy[7] / 5


@pytest.mark.parametrize("length", [2, 8, 48])
def test_the_forecast_learns_how_long_surprises_last(length):
    forecast = Forecast(4)
    for _ in range(10):
        for look in range(200):
            forecast.looked(look % 4, 4, look == 0)
        forecast.lasted(99, 100, 99 + length, 100 + length)
    assert forecast.lengths[length == LENGTHS] > 0.7


def test_one_plume_is_one_alert_as_it_grows_flickers_and_straddles():
    def at(pan, radius):
        return Surprise(9, (0, 0, 1, 1), pan, 0, radius)

    tracks = Tracks(30, 36)
    looks = [(0, [at(9, 1)]), (0, [at(11, 3)]), (0, []), (0, [at(13, 4)]), (1, [at(17, 2)])]
    looks += [(0, [at(13, 4), at(-8, 2)]), (0, []), (0, [])]
    new = [len(tracks.follow(view, 10 + i, 1, found)) for i, (view, found) in enumerate(looks)]
    assert new == [1, 0, 0, 0, 0, 1, 0, 0]
    plume = tracks.ended()[0]
    assert (plume.before, plume.first, plume.last, plume.after) == (9, 10, 15, 16)
    assert len(tracks.follow(0, 20, 1, [at(13, 4)])) == 0  # It still shows in the next view.
    assert len(tracks.follow(1, 99, 1, [at(30, 4)])) == 1


class Stubborn:
    """Stares at one view, and raises an alarm at random places in a share of the frames."""

    def __init__(self, seed, share):
        self.random, self.share = np.random.default_rng(seed), share

    def act(self, situation):
        return 5

    def scores(self, example):
        return np.float32(99 * (self.random.random((8, 8)) < self.share / 64) - 9), 1.0


@settings(max_examples=4)
@given(st.integers(0, 99), st.sampled_from([0.02, 0.3, 2]))
def test_no_view_waits_too_long_whatever_the_agent_and_the_alarms(seed, share):
    lookout = Lookout(VIEWS, config.load("camera", ["frame=32"]), seed)
    lookout.judge = lookout.driver = Stubborn(seed, share)
    last, whys = np.zeros(36), []
    for frame in range(700):
        aim = lookout.aim()
        lookout.see(aim, Look(np.zeros((32, 32, 3), np.uint8), aim.pose, frame))
        assert (frame - last).max() <= 150
        assert aim.pose.fov <= 30
        last[aim.view] = last[aim.view] if aim.why == Why.SECOND_LOOK else frame
        whys.append(aim.why)
    chosen = whys.count(Why.RANDOM) + whys.count(Why.POLICY)
    assert chosen < 200 or 0.05 < whys.count(Why.RANDOM) / chosen < 0.15


def test_a_restart_ends_on_a_plateau_or_with_the_life():
    original, life = LifeSettings(first=11, patience=10, plateau=0.01, epochs=100), Life("ag", 2)
    assert len(restart(life, original, lambda age: 1)) == 11
    assert len(restart(life, original, lambda age: max(0, 20 - age))) == 30
    assert len(restart(life.after(95), original, lambda age: -age)) == 5
    assert (life.name, life.after(95).heir().name) == ("ag_00_02", "ag_01_02")
