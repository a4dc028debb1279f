"""Rates and priors from the literature. `docs/literature.md` describes them."""
