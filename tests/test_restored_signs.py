"""A list that is restored has the signs that it had."""

from fff_tui.model.exploring import Exploring


def test_a_restored_list_of_lines_keeps_its_definition_sign(repo, drive):
    driver = drive(repo({"a.py": "target()\n", "b.py": "def target(): ...\ntarget()\n"}), server_only=False)
    before = list(driver.search("target", "text"))
    assert before[0].definition
    driver.call(lambda: driver.picker.select(1))
    place = driver.picker.place
    driver.call(lambda: Exploring(driver.picker).outline("b.py", 1))
    driver.to_the_end()
    driver.call(lambda: driver.picker.restore(place))
    assert driver.to_the_end() == before
    assert driver.picker.row == before[1]
