def nth(cells, number):
    return int(cells[number % len(cells)])
