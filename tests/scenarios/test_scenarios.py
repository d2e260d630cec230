from pathlib import Path

import pytest

from hostline import HostlineError, Settings, load_app
from hostline.scenarios.format import load_scenarios
from hostline.scenarios.runner import matches, run_scenario
from tests.offline.bike_shop import app as bike_shop
from tests.support import run_hostline

FOLDER = Path(__file__).parent
SCENARIOS = [scenario for file in sorted(FOLDER.glob("*.toml")) for scenario in load_scenarios(file)]


@pytest.mark.long
@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
async def test_scenario(scenario):
    verdict = await run_scenario(scenario, load_app(), Settings.load())
    assert not verdict.problems, "\n".join([*verdict.dialogue, *verdict.problems])


@pytest.mark.slow
def test_the_command_fails_a_wrong_scenario_and_leaves_the_real_book_alone(tmp_path):
    (tmp_path / "mine.toml").write_text("""
        [[scenario]]
        name = "Booked without a yes"
        steps = ["A table for two on Friday at seven, my name is Ana, phone 415 555 0132"]
        rows.reservations = [{ party_size = 2 }]
    """)
    done = run_hostline("scenarios", "mine.toml")
    assert (done.returncode, done.stderr) == (1, "Error: 1 of 1 scenarios failed.\n")
    assert "FAILED  Booked without a yes" in done.stdout
    assert not (tmp_path / "data").exists()


def test_a_mistyped_key_is_named(tmp_path):
    (tmp_path / "mine.toml").write_text('[[scenario]]\nname = "x"\nsteps = [{ sya = "hi" }]\nrows.orders = []')
    with pytest.raises(HostlineError, match=r"scenario 1: steps\.0\.sya is not a known key\. Did you mean say"):
        load_scenarios(tmp_path / "mine.toml")


def test_rows_match_in_any_order_but_in_full():
    rows = [{"size": 2, "name": "Ana"}, {"size": 2, "name": "Sam"}]
    assert matches([{"size": 2}, {"name": "Ana"}], rows)
    assert not matches([{"name": "Ana"}, {"name": "Ana"}], rows)
    assert not matches([{"size": 2}], rows)


async def test_a_failure_shows_the_state_the_calls_and_the_scores(tmp_path):
    (tmp_path / "mine.toml").write_text("""
        [[scenario]]
        name = "No rows"
        steps = [{ say = "ring the bell", tool_calls = ["use_pump"], state.bell_rung = false }]
        state.jobs = [{}]
        [[scenario]]
        name = "Rows that nothing lists"
        steps = [{ say = "ring the bell", tool_calls = ["ring_bell"], state.bell_rung = true }]
        rows.jobs = []
    """)
    first, second = [
        await run_scenario(each, bike_shop, Settings.load()) for each in load_scenarios(tmp_path / "mine.toml")
    ]
    assert first.problems == [
        "After 'ring the bell': state.bell_rung was True, not False.",
        "After 'ring the bell': called ring_bell(), not use_pump().",
        "At the end: state.jobs was [], not [{}].",
    ]
    assert first.dialogue[2].strip().startswith("considered: ring_bell 1.00, ")
    assert second.problems == ["rows.jobs needs a route GET /v1/jobs, or an export of that name."]


def test_a_check_with_no_turn_to_check_is_refused(tmp_path):
    (tmp_path / "mine.toml").write_text('[[scenario]]\nname = "x"\nsteps = ["hi", { state.done = true }]')
    with pytest.raises(HostlineError, match="has state, which needs a say"):
        load_scenarios(tmp_path / "mine.toml")
