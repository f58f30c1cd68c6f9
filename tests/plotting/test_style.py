from polyreg.plotting.style import panels, save


def test_log_axes_have_plain_labels_and_dollars_stay_dollars(tmp_path):
    drawn = []

    def draw():
        figure, [[axes]] = panels()
        axes.loglog([1e-4, 1], [2e6, 5e6])
        axes.set_title(r"$\nonsense$")
        drawn.append(axes)
        return figure

    save(draw, tmp_path / "figure.png")
    assert {"10⁻⁴", "0.01", "1"} <= {tick.get_text() for tick in drawn[0].get_xticklabels()}
    assert "3×10⁶" in {tick.get_text() for tick in drawn[0].get_yticklabels(minor=True)}
