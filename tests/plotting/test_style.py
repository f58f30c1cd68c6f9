from polyreg.plotting.style import panels, save


def test_dollars_stay_dollars(tmp_path):
    def draw():
        figure, [[axes]] = panels()
        axes.set_title(r"$\nonsense$")
        return figure

    save(draw, tmp_path / "figure.png")
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")
