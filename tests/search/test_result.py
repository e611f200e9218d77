import re
import shlex
from dataclasses import replace
from html import unescape
from urllib.parse import parse_qsl, urlsplit

import pytest

import mineenv
from mineenv.game.mechanic.mechanic_file import mechanic_file_bytes
from mineenv.search.records import Candidate, Elite, Score, SearchResult, SetAside
from mineenv.search.result import write_result
from mineenv.search.scoring import SKILL, Axis
from mineenv.support.errors import InputError
from mineenv.web.play.catalogue import Catalogue
from mineenv.web.play.form import Choice
from support.commands import games_of, play

MARKUP = "<script>alert(1)</script>"
SOURCE = f'''class Capped(ClueEncoding):
    """A clue shows at most 2. {MARKUP}"""

    def encode(self, count):
        return min(count, 2)
'''
CANDIDATES = [
    Candidate(3, {"reveal": {"name": "checkerboard", "options": {}}, "lives": 2}, "7x7/6"),
    Candidate(12, {"clues": {"class": "Capped", "source": SOURCE, "options": {}}}, "6x8/5"),
]


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    files = [folder / f"{each.label}.toml" for each in CANDIDATES]
    for file, each in zip(files, CANDIDATES, strict=True):
        file.write_bytes(mechanic_file_bytes({"board": each.board, **each.mechanic}))
    play(["random", "bayes"], files, games=6, seed=99, first_click="zero", out=folder / "run")
    score = Score(0.625, (0.5, 0.75), 0.3, (0.2, 0.4), 6, (0.2, 0.7))
    elites = tuple(map(Elite, CANDIDATES, [score, score], [(0, 1), (2, 0)]))
    axes = Axis("luck", "How far.", (0, 0.3, 0.6, 1)), Axis("guesses", "How often.", (0, 0.5, 1))
    aside = (SetAside(5, "broken", f"It raised {MARKUP}\n\x1b[2J"),)
    return SearchResult(
        elites, aside, replace(SKILL, axes=axes), 13, {"seed": 0}, folder / "run", 99, 6
    )


def test_the_experiment_plays_the_final_games_again(result, cli, tmp_path):
    write_result(result, tmp_path / "found")
    assert cli("run", "found/experiment.toml", "--jobs", 1, "--out", "again").code == 0
    again, final = (mineenv.load(run, details=True) for run in ("again", result.final_run))
    assert sorted(games_of(again)) == sorted(games_of(final))


def test_each_command_in_the_report_starts_its_elite_on_its_board(result, tmp_path):
    folder = tmp_path / "Ann's finds & more"
    write_result(result, folder)
    commands = re.findall('<pre class="command">(.*)</pre>', (folder / "report.html").read_text())
    for command, candidate in zip(commands, CANDIDATES, strict=True):
        *words, file = shlex.split(unescape(command))
        assert words == ["mineenv", "play", "--mechanic"]
        catalogue = Catalogue([], [file])
        (link,) = catalogue.links().values()
        choice = Choice(**dict(parse_qsl(urlsplit(link).query)))
        assert catalogue.rules(choice) == candidate.rules()


def test_the_map_links_each_cell_to_its_elite_and_text_stays_text(result, tmp_path):
    write_result(result, tmp_path)
    page = (tmp_path / "report.html").read_text()
    rows = [re.findall("<td.*?</td>", row) for row in page.split('<tr><th scope="row">')[1:]]
    links = [["".join(re.findall(r"#elite-(\d+)", cell)) for cell in row[:3]] for row in rows]
    assert links == [["0003", "", ""], ["", "", "0012"]]
    assert re.findall(r'id="elite-(\d+)"', page) == ["0003", "0012"]
    assert ("<script" in page, "\x1b" in page, unescape(page).count(MARKUP)) == (False, False, 3)
    assert "[0.500, 0.750]" in page
    assert re.findall(r"<h3>#.* on (\S+) <small>", page) == ["7x7/6", "6x8/5"]


def test_a_later_result_removes_stale_elites_and_keeps_users_files(result, tmp_path):
    first, second = write_result(result, tmp_path)
    second.with_name("favourite.toml").write_bytes(second.read_bytes())
    assert write_result(replace(result, elites=result.elites[:1]), tmp_path) == [first]
    assert {path.name for path in first.parent.iterdir()} == {"0003.toml", "favourite.toml"}
    first.write_text(edited := first.read_text().replace("lives = 2", "lives = 3"))
    with pytest.raises(InputError, match=r"0003\.toml is not as a search wrote it"):
        write_result(result, tmp_path)
    write_result(replace(result, elites=()), tmp_path)
    assert (first.read_text(), (tmp_path / "experiment.toml").exists()) == (edited, False)
    assert "No mechanic was kept" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("name", ["report.html", "experiment.toml"])
def test_a_users_file_of_the_same_name_is_not_replaced(result, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        write_result(result, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
