import pytest
import torch
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(autouse=True, scope="module")
def single_precision():
    torch.set_default_dtype(torch.float32)  # Importing gCastle changes it.
    torch.set_flush_denormal(False)  # A trial that ran in this process changes it.
