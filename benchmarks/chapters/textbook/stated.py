"""What each study's source reports, by least squares unless the chapter says otherwise."""

ESTIMATES = {
    "NHEFS": 3.5,
    "Card": 0.124,
    "Darfur: names": 0.097,
    "Darfur: codes": 0.097,
    "Thornton": 0.45,
}
