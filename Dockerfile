FROM python:3.14-slim-bookworm

ENV CROWDPRIOR_CACHE=/opt/crowdprior/cache PATH=/opt/crowdprior/venv/bin:$PATH

COPY . /src
RUN python -m venv /opt/crowdprior/venv && pip install --no-cache-dir --constraint /src/constraints.txt /src

# The models are compiled one at a time, and for any x86-64 or Arm processor, not for the one that builds the image.
RUN crowdprior install --no-redis && chmod -R a+rX /opt/crowdprior

RUN useradd --create-home --uid 1000 crowdprior
USER crowdprior
WORKDIR /home/crowdprior
# The data folder. A new volume takes its owner from the folder that it is mounted on.
RUN mkdir -p .local/share/crowdprior

EXPOSE 8000
CMD ["crowdprior", "api", "--host", "0.0.0.0"]
