#imputiq-switch: each person's ancestry fractions, weighted by cM
#sample	North	South
admixed01	0.548875	0.451125
admixed02	0.509954	0.490046
admixed03	0.431262	0.568738
