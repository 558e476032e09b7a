"""A camera's surroundings, stitched from its own frames, with its attention over them."""

import numpy as np
from PIL import Image

from autotelic.report.camera.attention import PAN, TILT, Attention
from autotelic.report.camera.record import Record
from autotelic.report.charts import ORANGE, Chart, chart, dots
from autotelic.report.formats import webp
from autotelic.report.html import embedded


def panorama(record: Record, camera: str) -> Chart:
    """Return the usual views, a ring for each one's share of the frames, and the alerts."""
    seen = Attention.of(record, camera)
    left, right, bottom, top = seen.extent
    picture = Image.fromarray(np.rint(255 * seen.picture).astype(np.uint8))
    backdrop = {"source": embedded(webp(picture, 85)), "sizing": "stretch", "layer": "below"}
    backdrop_box = {"x": left, "y": top, "sizex": right - left, "sizey": top - bottom}
    ring = {"line": {"color": "white", "width": 1.5}, "sizemode": "area"}
    sizes = 900 * seen.shares / seen.shares.max()
    rings = dots("share of frames, by area", *seen.centres, "#0072B288", sizes, **ring)
    rings |= {"text": [f"{share:.1%} of frames" for share in seen.shares], "hoverinfo": "text"}
    edge = {"line": {"color": "black", "width": 1}, "symbol": "diamond"}
    alerts = dots("an alert", *seen.alerts, ORANGE, 8, **edge)
    alerts["customdata"] = [alert["id"] for alert in record.alerts_of(camera)]
    plain = {"showgrid": False, "zeroline": False, "constrain": "domain"}
    return chart(
        "Where it looked",
        PAN,
        TILT,
        [rings, alerts],
        images=[{"xref": "x", "yref": "y", **backdrop, **backdrop_box}],
        xaxis={"range": np.array([left, right]), **plain},
        yaxis={"range": np.array([bottom, top]), "scaleanchor": "x", **plain},
    )
