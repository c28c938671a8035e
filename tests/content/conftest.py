import re

import pytest

from autograder.authoring.content import find_homework


@pytest.fixture(scope="module")
def draw(request):
    """Draws a variant from the homework that the test's file is named after."""
    questions = find_homework(re.search(r"hw\d+", request.path.name)[0]).questions
    return lambda name, seed: questions[name].variant(seed)
