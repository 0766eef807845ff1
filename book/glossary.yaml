# The book's terms, in alphabetical order. The glossary is made from this file, and each page explains
# a term just before it first uses it. A page that explains one in its own words puts it in italics.
abduction: Working out a row's own noise from what was observed, the first step of a counterfactual.
AID: The adjustment identification distance, the share of pairs of variables whose effect would be estimated wrongly from the found graph. Lower is better.
AUC: The area under the ROC curve, which is the chance that a positive row is scored above a negative one. Guessing gives 0.5, and 1 is perfect.
bfloat16: A 16-bit number format that keeps about three digits. Some processors multiply it faster than the usual 32-bit format, float32.
BOSS: Best order score search (Andrews et al. 2023), a rival that finds a graph by searching over orders of the variables.
CAM: Causal additive models (Bühlmann et al. 2014), a rival that finds a graph whose effects are curves.
CASTLE: A neural network that predicts every column from the others while it learns a graph between them (Kyono et al. 2020). The second paper builds on it.
CFQP: Counterfactual query prediction (De Brouwer 2022), the method whose task on coloured digits the first paper takes up.
class SHD: The number of wrong edges between the found graph's equivalence class and the true one's. It does not count a direction that no data could reveal.
d_h: The number of units in the hidden node that stands for an image's unobserved cause.
DAG: A directed acyclic graph, which has arrows and no loop.
DAGMA: A rival that finds a graph by gradient descent, with a log-determinant penalty on loops (Bello et al. 2022).
DirectLiNGAM: A rival that orders the variables of a linear model by using noise that is not Gaussian (Shimizu et al. 2011).
DoubleML: A library that estimates effects by double machine learning (Bach et al. 2022).
DoWhy: A widely used library for causal questions (Blöbaum et al. 2024).
equivalence class: All the graphs that imply the same independences. Such tests cannot tell them apart, so an edge on which they differ is drawn without a direction.
ER: An Erdős–Rényi graph, whose edges are placed at random. ER2-10 has 10 nodes, and 2 edges for each node.
F1: One score for the found edges, the harmonic mean of the share of them that are true and the share of true edges that were found. 1 is perfect.
fair protocol: The paper's experiment with its flaws removed, so that no test row picks a setting and every method gets the same treatment.
FDR: The false discovery rate, the share of the found edges that are extra or reversed. Lower is better.
FLOP: Fast learning of order and parents (Wienöbst et al. 2025), a rival that searches over orders of the variables.
FPR: The false positive rate, the number of extra or reversed edges over the number of pairs that have no true edge. Lower is better.
GELU: An activation function, which passes positive values and nearly zeroes negative ones, smoothly.
GES: Greedy equivalence search (Chickering 2002), a rival that adds and then removes edges to improve a score.
HELOC: A table of applications for a home equity line of credit, from FICO. The task is to predict who falls behind with payments.
ICA-LiNGAM: A rival that finds a linear graph by independent component analysis (Shimizu et al. 2006). It needs noise that is not Gaussian.
IHDP: The Infant Health and Development Program, a benchmark with real covariates and simulated outcomes, so that the true effects are known (Hill 2011).
iPC: Incremental predictive coding, which updates the weights at every step of relaxation instead of once at its end.
MAE: The mean absolute error. Lower is better.
MLP: A multilayer perceptron, the plain kind of neural network.
MMD: The maximum mean discrepancy, a distance between two samples that is near 0 if they come from one distribution.
MNIST: A set of 70,000 small images of handwritten digits. Fashion-MNIST has clothes in their place.
MSE: The mean squared error. Lower is better.
NOTEARS: A rival that finds a linear graph by gradient descent, with a penalty on loops that grows until none is left (Zheng et al. 2018).
PC graph: A predictive-coding graph, the first paper's model. Each node is predicted from its parents, and values and weights move to shrink the errors.
pcx: A library for predictive coding, written in JAX.
PEHE: The precision in estimating heterogeneous effects, which is the root mean squared error of the effects for single rows. Lower is better.
Peter-Clark: A rival that finds a graph by tests of independence (Spirtes et al. 2000). Others call it PC, which here means predictive coding.
SCM: A structural causal model, which is a graph with an equation and a noise for each variable.
SCORE: A rival that orders the variables by the curvature of the data's log density (Rolland et al. 2022).
SF: A scale-free graph, in which a few nodes have most of the edges. SF2-10 has 10 nodes, and about 2 edges for each node.
SHD: The structural Hamming distance, the number of edges that are missing, extra or reversed. 0 is the true graph.
TPR: The true positive rate, the share of the true edges that were found. Higher is better.
τ: The threshold below which the second paper drops a learned edge.
ω: The weight of the penalty that pushes a PC graph's edges towards zero. A larger one leaves fewer edges.
