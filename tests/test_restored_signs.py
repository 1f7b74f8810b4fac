"""A list that is restored has the signs that it had."""


def test_a_restored_list_of_lines_keeps_its_definition_sign(repo, drive):
    driver = drive(repo({"a.py": "target()\n", "b.py": "def target(): ...\ntarget()\n"}))
    before = list(driver.search("target", "text"))
    assert before[0].definition
    driver.call(lambda: driver.picker.select(1))
    place = driver.picker.bookmark
    driver.call(lambda: driver.navigation.outline("b.py", 1))
    driver.to_the_end()
    driver.call(lambda: driver.picker.restore(place))
    assert driver.to_the_end() == before
    assert driver.picker.row == before[1]
