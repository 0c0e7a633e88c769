"""NumPyro's NUTS on the hierarchical logit with bayesm's prior, for tools/bench/hb.py.

Takes the same arguments as hb_bayesm.R. A third of the sweeps are warm-up.
"""

import sys
import time

import numpy as np
import pandas as pd


def model(design, answers):
    import numpyro
    from numpyro import distributions

    people, size = len(design), design.shape[-1]
    degrees = size + 3.0
    wishart = distributions.InverseWishartCholesky(degrees, degrees * np.eye(size))
    root = numpyro.sample("root", wishart)
    mean = numpyro.sample(
        "mean", distributions.MultivariateNormal(0, scale_tril=root / 0.01**0.5)
    )
    places = numpyro.sample("places", distributions.Normal().expand((people, size)))
    utility = (design * (mean + places @ root.T)[:, None, None]).sum(axis=-1)
    numpyro.sample("answers", distributions.Categorical(logits=utility), obs=answers)


def main(source, out, sweeps):
    import jax
    from numpyro.infer import MCMC, NUTS

    table = pd.read_csv(source)
    shape = table["person"].nunique(), -1, table["position"].max()
    design = table.to_numpy(np.float32)[:, 3:].reshape(*shape, table.shape[1] - 3)
    answers = table["answer"].to_numpy().reshape(shape)[:, :, 0] - 1

    def run(warm_up, draws):
        start = time.process_time()
        sampler = MCMC(
            NUTS(model), num_warmup=warm_up, num_samples=draws, progress_bar=False
        )
        sampler.run(jax.random.key(1), design, answers)
        return jax.device_get(sampler.get_samples()), time.process_time() - start

    run(1, 1)  # fills JAX's caches
    compiling = run(1, 1)[1]  # what every run compiles again
    draws, seconds = run(int(sweeps) // 3, int(sweeps) - int(sweeps) // 3)
    np.savetxt(out, np.hstack([draws["mean"], np.linalg.norm(draws["root"], axis=2)]))
    print(seconds - compiling)


if __name__ == "__main__":
    main(*sys.argv[1:])
