"""Ordinary ways to write each digit, as strokes on a square of 100. They are model-made."""

import numpy as np

# "x,y" places in the order of writing, with y downwards; "|" lifts the pen.
STYLES = {
    0: [
        "50,0 25,12 15,50 25,88 50,100 75,88 85,50 75,12 50,0",
        "60,0 35,15 20,55 25,92 45,100 68,80 80,35 74,8 55,3",
    ],
    1: ["50,0 50,100", "62,0 52,50 40,100"],
    2: [
        "20,22 32,4 55,0 74,14 72,40 45,72 18,98 | 18,98 85,98",
        "22,18 45,0 68,10 68,45 45,85 20,98 10,85 28,70 55,82 88,95",
    ],
    3: [
        "22,10 48,0 72,10 70,35 42,48 | 42,48 72,58 78,80 55,100 20,92",
        "28,5 60,0 75,16 62,38 42,45 | 42,45 68,52 72,78 45,100 15,88",
    ],
    4: [
        "25,0 15,55 | 15,55 85,55 | 68,0 65,100",
        "35,2 20,35 15,55 45,56 80,48 | 75,0 65,50 55,100",
    ],
    5: [
        "78,0 30,0 | 30,0 25,45 | 25,45 52,38 76,55 76,82 52,100 20,92",
        "38,8 28,42 | 28,42 55,45 68,68 55,94 32,100 12,85 | 38,8 90,0",
    ],
    6: [
        "68,0 40,15 22,55 26,88 50,100 74,88 76,62 52,50 24,65",
        "62,0 35,30 20,70 35,98 65,95 80,70 65,52 42,65 35,90",
    ],
    7: ["15,0 85,0 | 85,0 40,100", "15,8 45,4 80,0 | 80,0 62,48 48,100"],
    8: [
        "72,12 50,0 27,12 30,35 50,48 74,66 73,90 50,100 26,90 27,66 50,48 70,32 72,12",
        "75,8 55,0 32,14 40,38 60,62 58,90 36,100 22,86 35,60 62,35 80,12",
    ],
    9: [
        "75,15 52,0 26,12 24,38 48,48 74,30 | 75,12 72,55 68,100",
        "75,10 55,0 30,15 24,40 45,45 72,22 | 76,10 62,55 48,100",
    ],
}


def written(style, size=100, corner=0j, tremble=0.0, seed=0):
    """Strokes of places x + y·i, rounded off as by a hand, whose places `tremble` by a share."""
    rng = np.random.default_rng(seed)
    strokes = []
    for stroke in style.split("|"):
        places = np.array([complex(*map(int, at.split(","))) for at in stroke.split()]) / 100
        places += rng.normal(0, tremble, (len(places), 2)) @ [1, 1j]
        for _ in range(2):  # Chaikin's corner cutting
            cut = np.outer(places[:-1], [0.75, 0.25]) + np.outer(places[1:], [0.25, 0.75])
            places = np.concatenate([places[:1], cut.ravel(), places[-1:]])
        strokes.append(corner + size * places)
    return strokes
