import numpy as np

from autograder.questions import Slip, Variant, numbers, question, tex


@question("A running total", points=8, minutes=1, hint="Add each number to the total so far.")
def running_total(rng):
    values = rng.integers(2, 30, size=4)
    totals = np.cumsum(values)
    return Variant(
        statement=f"Give the running totals of ${tex(values)}$.",
        parts=[numbers("totals", "Totals", totals, step=lambda t, before: before + values[t])],
        working=f"Adding one number at a time to what came before gives the totals ${tex(totals)}$.",
        slips=[Slip("from the right", "Start at the left.", totals=np.cumsum(values[::-1]))],
    )


QUESTIONS = [running_total]
