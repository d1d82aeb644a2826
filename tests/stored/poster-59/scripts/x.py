import matplotlib.pyplot as plt
from matplotlib.animation import FuncAnimation

figure = plt.figure(figsize=(0.4, 0.2))
moving = FuncAnimation(figure, lambda i: figure.set_facecolor((i / 8, 0, 0)), frames=7)
figure.text(0, 0, "")
