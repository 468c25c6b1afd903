"""The figures that Bilmes, Ji and Meilă print, by vocabulary size.

They come from PHONEBOOK, which is not public, so nothing here reproduces them.
"""

SIZES = (75, 150, 300, 600)

# Tables 1, 2 and 4: word error in %.
ERRORS = {
    "Plain": (2.33584, 3.31072, 5.22513, 7.39268),
    "Sequential": (1.91561, 2.89833, 4.51365, 6.18517),
    "RAND1": (1.87198, 2.88505, 4.41428, 6.15828),
    "RAND500": (1.82047, 2.71881, 4.34608, 6.13085),
    "RAND1000": (1.91467, 2.72809, 4.28930, 5.91440),
    "World Cup": (2.12777, 2.79516, 3.81583, 5.93883),
    "Skip": (1.90237, 2.76814, 4.46296, 6.50117),
    "Break": (1.90223, 2.67814, 4.46296, 6.50117),
}

# Table 3: the mean, variance and maximum of 2^H.
SPREADS = {
    "RAND500": (
        (1.0047, 0.0071, 2.7662),
        (1.0061, 0.0126, 3.6539),
        (1.0241, 0.0551, 4.0918),
        (1.0319, 0.0770, 5.0460),
    ),
    "RAND1000": (
        (1.0285, 0.0759, 3.8230),
        (1.0118, 0.0263, 3.8724),
        (1.0170, 0.0380, 3.9072),
        (1.0533, 0.1482, 5.5796),
    ),
}

# Table 4: cycles met for each 100 rows.
CYCLES = {"Skip": (13.89, 19.6625, 22.38, 31.96), "Break": (9.34, 16.83, 21.34, 31.53)}
