"""The public names. __init__.py reads this list, and imports each when it is first used."""

from .adapters.losses import differentiable_mle as differentiable_mle
from .adapters.losses import differentiable_twonn as differentiable_twonn
from .adapters.scikit import IntrinsicDimension as IntrinsicDimension
from .analyses.classes import class_dimensions as class_dimensions
from .analyses.compare import compare as compare
from .analyses.correlation import correlation_dimension as correlation_dimension
from .analyses.cvpca import cvpca as cvpca
from .analyses.dimension.estimate import dimension as dimension
from .analyses.embeddings import embeddings as embeddings
from .analyses.factors import factor_dimension as factor_dimension
from .analyses.hidalgo.fit import hidalgo as hidalgo
from .analyses.interpolation import interpolation_probability as interpolation_probability
from .analyses.layers import layer_dimensions as layer_dimensions
from .analyses.local import local_table as local_table
from .analyses.local import trial_dimensions as trial_dimensions
from .analyses.nulls import null_estimates as null_estimates
from .analyses.pca import pca_dimension as pca_dimension
from .analyses.readout import readout_dimension as readout_dimension
from .analyses.regions import region_dimensions as region_dimensions
from .analyses.sample_size import sample_size_curve as sample_size_curve
from .analyses.scale import scale_dependence as scale_dependence
from .analyses.scalp import scalp_dimensions as scalp_dimensions
from .analyses.shuffle import shuffle_null as shuffle_null
from .analyses.time_course import time_course as time_course
from .analyses.twonn import twonn as twonn
from .analyses.windows import window_dimensions as window_dimensions
from .api import estimate as estimate
from .api import local_estimates as local_estimates
from .api import neighbors as neighbors
from .experiments.accuracy import estimator_accuracy as estimator_accuracy
from .experiments.bound import simulate_bound as simulate_bound
from .experiments.gaussian_hull import simulate_gaussian_hull as simulate_gaussian_hull
from .experiments.interpolation import simulate_interpolation as simulate_interpolation
from .experiments.threshold import simulate_threshold as simulate_threshold
from .kinds.delays import delay_embedding as delay_embedding
from .kinds.population.binning import bin_spikes as bin_spikes
from .simulate.networks import train_network as train_network
from .theory.bounds import generalization_bound as generalization_bound
from .theory.bounds import required_samples as required_samples
from .theory.bounds import simplified_bound as simplified_bound
from .theory.gaussian_hull import gaussian_hull_probability as gaussian_hull_probability
from .theory.hull import hull_certificates as hull_certificates
from .theory.hull import in_hull as in_hull

__version__: str
