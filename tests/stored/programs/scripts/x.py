import matplotlib.pyplot as plt
import numpy as np

import samebits

x = np.loadtxt("x.txt")
plt.figure(figsize=(2, 1))
plt.plot(x, x / 2, "o-", label="half")
plt.plot(np.sqrt(np.arange(500) / 125))
samebits.record(slope=0.5, points={"x": x, "y": x / 2}, name="line", square=np.eye(2))
