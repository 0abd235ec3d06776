from rich.cells import cell_len

from hilo.cli.tables import lines_of

ROWS = [[("迁移迁移迁移迁移", ""), ("1,200", "")], [("a long name of words", "red"), ("3", "")]]


def laid_out(room):
    return ["".join(text for text, _ in line) for line in lines_of(("Name", "N"), ROWS, (False, True), room)]


def test_columns_line_up_and_numbers_stand_right():
    assert laid_out(None)[2:] == ["迁移迁移迁移迁移      1,200", "a long name of words      3"]


def test_a_narrow_terminal_folds_the_widest_column_and_loses_nothing():
    lines = laid_out(18)
    assert {cell_len(line) for line in lines} == {18}
    assert [line.split("  ")[0] for line in lines[2:]] == ["迁移迁移迁", "移迁移", "a long name", "of words"]
